-- Maintenance that leaves the rows as they are does not make a table be read again.
-- Catch: it gives tables new files and keys new indexes, and forgets the defaults of added columns, as a rewrite of the values does.
-- before
CREATE TABLE narrow (id int PRIMARY KEY, v int);
CREATE TABLE wide (id int PRIMARY KEY, body text);
CREATE TABLE swapped (id int PRIMARY KEY, v int);
CREATE TABLE logins (name text NOT NULL, v int);
CREATE UNIQUE INDEX old_name ON logins (name);
ALTER TABLE logins REPLICA IDENTITY USING INDEX old_name;
CREATE TABLE parts (id int PRIMARY KEY, body text) PARTITION BY RANGE (id);
CREATE TABLE parts1 PARTITION OF parts FOR VALUES FROM (0) TO (10);
CREATE TABLE parts2 PARTITION OF parts DEFAULT;
INSERT INTO narrow VALUES (1, 1), (2, 2); INSERT INTO wide VALUES (1, 'a'), (2, 'b'); INSERT INTO swapped TABLE narrow;
INSERT INTO logins VALUES ('a', 1), ('b', 2); INSERT INTO parts VALUES (1, 'a'), (20, 'b');
ALTER TABLE narrow ADD added int DEFAULT 7;
ALTER TABLE wide ADD added int DEFAULT 7;
-- after
ALTER TABLE narrow ALTER v SET STATISTICS 500, SET (fillfactor = 70);
VACUUM (FULL, ANALYZE) narrow;
ALTER TABLE wide ALTER body SET NOT NULL;
CLUSTER wide USING wide_pkey;
CREATE UNIQUE INDEX CONCURRENTLY new_key ON swapped (id);
ALTER TABLE swapped DROP CONSTRAINT swapped_pkey, ADD PRIMARY KEY USING INDEX new_key;
CREATE UNIQUE INDEX CONCURRENTLY new_name ON logins (name);
ALTER TABLE logins REPLICA IDENTITY USING INDEX new_name;
DROP INDEX old_name;
VACUUM FULL parts;
REINDEX TABLE CONCURRENTLY parts;
UPDATE narrow SET v = 3 WHERE id = 1; UPDATE wide SET body = 'c' WHERE id = 1; UPDATE swapped SET id = 3 WHERE id = 1;
DELETE FROM logins WHERE name = 'a'; UPDATE parts SET body = 'c';
