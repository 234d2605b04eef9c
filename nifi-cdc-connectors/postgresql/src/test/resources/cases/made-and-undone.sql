-- Changes arrive that were made between two looks at the catalog, which shows the same columns at both.
-- Catch: an unlogged table logs nothing, and a renamed label changes values without a write.
-- May heal: the log has labels that the type no longer has.
-- before
CREATE TABLE counters (id int PRIMARY KEY, v int);
CREATE TYPE mood AS ENUM ('sad');
CREATE TABLE days (id int PRIMARY KEY, m mood);
CREATE TABLE weeks (id int PRIMARY KEY, m mood[]);
INSERT INTO counters VALUES (1, 1), (2, 2);
-- after
BEGIN;
ALTER TABLE counters SET UNLOGGED;
UPDATE counters SET v = 10 WHERE id = 1;
DELETE FROM counters WHERE id = 2;
ALTER TABLE counters SET LOGGED;
COMMIT;
ALTER TYPE mood ADD VALUE 'gald';
INSERT INTO days VALUES (1, 'gald');
INSERT INTO weeks VALUES (1, '{gald,sad}');
ALTER TYPE mood RENAME VALUE 'gald' TO 'glad';
