-- Transactions and DDL under tagged GTIDs are read like any other, also past the next file's list of them.
-- not on: MYSQL_8_0 MARIADB
-- before
SET gtid_next = 'AUTOMATIC:early';
CREATE TABLE t (id INT PRIMARY KEY);
INSERT INTO t VALUES (1);
-- after
SET gtid_next = 'AUTOMATIC:late';
INSERT INTO t VALUES (2);
FLUSH BINARY LOGS;
ALTER TABLE t ADD v INT DEFAULT 1;
SET gtid_next = 'AUTOMATIC';
UPDATE t SET v = 2 WHERE id = 1;
