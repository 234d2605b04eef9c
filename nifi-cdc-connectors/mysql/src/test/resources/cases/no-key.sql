-- A table without any key keeps each of its equal rows, through every kind of change.
-- before
CREATE TABLE t (n INT, s VARCHAR(5), doc JSON, b BLOB);
INSERT INTO t VALUES (1, 'a', '{"a": 1}', 'x'), (1, 'a', '{"a": 1}', 'x'), (1, 'a', '{"a": 1}', 'x'), (1, 'A', NULL, NULL), (1, 'a ', NULL, NULL),
  (NULL, NULL, NULL, NULL), (NULL, NULL, NULL, NULL);
CREATE TABLE emptied (n INT);
INSERT INTO emptied VALUES (1), (1);
-- after
DELETE FROM t WHERE b = 'x' LIMIT 1;
UPDATE t SET n = 2 WHERE n IS NULL LIMIT 1;
INSERT INTO t VALUES (3, 'c', NULL, NULL), (3, 'c', NULL, NULL), (3, 'c', NULL, NULL);
DELETE FROM t WHERE n = 3 LIMIT 2;
DELETE FROM t WHERE HEX(s) = '6120';
ALTER TABLE t DROP s, ADD d DATE DEFAULT '2024-01-01', MODIFY n BIGINT;
DELETE FROM t WHERE n = 1 LIMIT 1;
UPDATE t SET doc = JSON_SET(doc, '$.a', 2);
INSERT INTO emptied VALUES (1);
TRUNCATE emptied;
INSERT INTO emptied VALUES (1), (1);
DELETE FROM emptied LIMIT 1;
