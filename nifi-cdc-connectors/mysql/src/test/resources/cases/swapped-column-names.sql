-- Values stay with their columns when names are swapped, rotated, reused or changed only in letter case, keys included.
-- before
CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, c VARCHAR(5), d INT);
INSERT INTO t VALUES (1, 11, 12, 'c1', 14), (2, 21, 22, 'c2', 24);
-- after
INSERT INTO t VALUES (3, 31, 32, 'c3', 34);
ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a;
UPDATE t SET a = a + 100 WHERE id = 1;
ALTER TABLE t CHANGE a c INT, CHANGE c b VARCHAR(9), CHANGE b a BIGINT FIRST;
ALTER TABLE t DROP d, ADD d INT DEFAULT 7, CHANGE id ID BIGINT;
UPDATE t SET d = 8 WHERE id = 2;
ALTER TABLE t DROP d, RENAME COLUMN c TO d, RENAME COLUMN ID TO number;
DELETE FROM t WHERE number = 3;
