-- A stored generated column keeps the value that it got when its row was written, whoever wrote it and whatever its function does today.
-- Catch: the log lacks it, and by the time that it is looked up, the row may have changed again or gone.
-- before
CREATE FUNCTION taxed(net int) RETURNS int IMMUTABLE LANGUAGE sql RETURN net * 2;
CREATE FUNCTION day_of(at timestamptz) RETURNS date IMMUTABLE LANGUAGE sql RETURN at::date;
CREATE TYPE pair AS (a int, b text);
CREATE TABLE prices (shop char(4), id numeric, net int, at timestamptz, gross int GENERATED ALWAYS AS (taxed(net)) STORED,
  day date GENERATED ALWAYS AS (day_of(at)) STORED, long text GENERATED ALWAYS AS (repeat('x', net)) STORED, PRIMARY KEY (shop, id));
CREATE TABLE pairs (k pair PRIMARY KEY, size int GENERATED ALWAYS AS (taxed((k).a)) STORED);
CREATE TABLE visits (doc json, net int, at timestamptz, day date GENERATED ALWAYS AS (day_of(at)) STORED);
CREATE INDEX ON visits (net);
CREATE TABLE parts (id int PRIMARY KEY, g int GENERATED ALWAYS AS (id * 2) STORED) PARTITION BY RANGE (id);
CREATE TABLE own_way PARTITION OF parts (g GENERATED ALWAYS AS (id * 3) STORED) DEFAULT;
-- after
SET TimeZone = 'Asia/Tokyo';
INSERT INTO prices VALUES ('a?''', 1.0, 10, '2030-03-01 01:00'), ('b', 2, 20000, '2030-03-01 01:00'), ('c', 3, 30, NULL), ('d', 4, 40, NULL);
INSERT INTO pairs VALUES ((1, NULL)), ((2, 'x'));
INSERT INTO visits VALUES ('{"a": 1}', 1, '2030-03-01 01:00'), (NULL, NULL, '2030-03-01 01:00'), (NULL, NULL, '2030-03-01 01:00');
INSERT INTO parts VALUES (1);
CREATE OR REPLACE FUNCTION taxed(net int) RETURNS int IMMUTABLE LANGUAGE sql RETURN net * 3;
SET TimeZone = 'America/Chicago';
BEGIN; SAVEPOINT s; UPDATE prices SET net = 31, at = '2030-03-01 23:00' WHERE id = 3; COMMIT;
UPDATE prices SET id = 1.00 WHERE id = 1;
DELETE FROM prices WHERE id = 4;
ALTER TABLE prices ADD note text;
INSERT INTO prices VALUES ('e', 5, 50, NULL);
