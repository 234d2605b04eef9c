-- A VECTOR is a JSON array of its exact numbers on both paths, and shifts no other column's character set.
-- not on: MYSQL_8_0 MYSQL_8_4 MARIADB
-- before
CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(5) CHARACTER SET latin1, v VECTOR(3), b VARCHAR(5), c VARCHAR(5) CHARACTER SET gbk);
INSERT INTO t VALUES (1, 'é', STRING_TO_VECTOR('[0.1, -2, 3.4e38]'), 'é', '数'), (2, NULL, NULL, NULL, NULL);
-- after
INSERT INTO t VALUES (3, 'é', STRING_TO_VECTOR('[1e-30, 0]'), 'é', '数');
ALTER TABLE t ADD w VECTOR(2);
UPDATE t SET w = STRING_TO_VECTOR('[1, 2]') WHERE id = 1;
