-- One character that Unicode lacks does not stop the other tables, and all other text arrives.
-- Catch: the server refuses to convert it, and the log is one stream for all tables.
-- encoding: WIN1252
-- May heal: the log has a value that cannot be copied.
-- before
CREATE TABLE legacy (id int PRIMARY KEY, name text);
CREATE TABLE "bücher" ("größe" text PRIMARY KEY, twice text GENERATED ALWAYS AS ("größe" || "größe") STORED);
INSERT INTO "bücher" VALUES ('€ Š');
-- after
BEGIN;
INSERT INTO legacy VALUES (2, convert_from('\x41819d', 'WIN1252'));
UPDATE legacy SET name = 'mended' WHERE id = 2;
COMMIT;
INSERT INTO "bücher" VALUES ('“Renée”');
DELETE FROM "bücher" WHERE "größe" = '€ Š';
