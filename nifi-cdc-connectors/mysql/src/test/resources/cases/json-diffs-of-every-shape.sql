-- Partial JSON updates insert, replace and remove at any depth, also in a table without a key.
-- not on: MARIADB
-- before
CREATE TABLE t (id INT PRIMARY KEY, first JSON, doc JSON);
CREATE TABLE bare (doc JSON);
INSERT INTO t VALUES (1, '[1]', JSON_OBJECT('list', JSON_ARRAY('aaaaaaaa', 'bbbbbbbb', JSON_OBJECT('é "q"', 'cccccccc')), 'größe', 1.5, 'long key', 'dddddddd', 'pad', REPEAT('x', 70000)));
INSERT INTO bare SELECT doc FROM t UNION ALL SELECT doc FROM t;
-- after
SET SESSION binlog_row_value_options = 'PARTIAL_JSON';
UPDATE t SET doc = JSON_SET(doc, '$.list[last]."é \\"q\\""', DATE '2020-01-01', '$."größe"', NULL);
UPDATE t SET doc = JSON_SET(JSON_REMOVE(doc, '$."long key"'), '$.list[last-1]', 'b');
UPDATE t SET doc = JSON_SET(JSON_REMOVE(doc, '$.list[0]'), '$.list[9]', 'end', '$.a', TRUE);
UPDATE t SET doc = JSON_SET(doc, '$.pad', CAST('{"b": [1, 2], "a": 1e300}' AS JSON)), first = JSON_REPLACE(first, '$[0]', 2);
UPDATE t SET doc = JSON_REMOVE(doc, '$.missing'), id = 2;
UPDATE bare SET doc = JSON_SET(doc, '$.list[0]', 'z') LIMIT 1;
DELETE FROM bare WHERE doc->>'$.list[0]' = 'z';
