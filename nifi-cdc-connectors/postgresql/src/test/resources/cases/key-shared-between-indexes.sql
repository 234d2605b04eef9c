-- Rows that shared a key for a while all arrive, although the table ends with an identity on the same column.
-- Catch: the catalog looks as it does after REINDEX CONCURRENTLY.
-- May heal: the log names rows by other columns meanwhile.
-- before
CREATE TABLE users (login text NOT NULL, age int NOT NULL);
CREATE UNIQUE INDEX by_login ON users (login);
ALTER TABLE users REPLICA IDENTITY USING INDEX by_login;
INSERT INTO users VALUES ('a', 1), ('b', 2);
-- after
BEGIN;
CREATE UNIQUE INDEX by_both ON users (login, age);
ALTER TABLE users REPLICA IDENTITY USING INDEX by_both;
DROP INDEX by_login;
INSERT INTO users VALUES ('a', 5);
DELETE FROM users WHERE age = 5;
CREATE UNIQUE INDEX by_login ON users (login);
ALTER TABLE users REPLICA IDENTITY USING INDEX by_login;
COMMIT;
