-- 0 and -0 stay apart in values, in keys and in rows without a key, although they compare as equal.
-- not on: MARIADB
-- before
CREATE TABLE keyless (tag INT, d DOUBLE, f FLOAT);
INSERT INTO keyless VALUES (1, 0, 0), (1, -0e0, 0), (1, 0, -0e0), (2, -0e0, 0), (2, 0, 0), (3, 0, 0), (3, 0, 0);
CREATE TABLE keyed (k DOUBLE PRIMARY KEY, v DOUBLE);
INSERT INTO keyed VALUES (0, 0), (1, -0e0);
-- after
DELETE FROM keyless WHERE (tag = 1 AND CONCAT(d, f) <> '00') OR (tag = 2 AND CONCAT(d) = '0');
UPDATE keyless SET d = -0e0 WHERE tag = 3 LIMIT 1;
DELETE FROM keyed WHERE k = 0;
INSERT INTO keyed VALUES (-0e0, 2);
UPDATE keyed SET v = 5 WHERE k = 1;
INSERT INTO keyed VALUES (2, -0e0);
