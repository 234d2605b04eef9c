-- MariaDB's own types, hidden columns, XA and compressed events.
-- not on: MYSQL_8_0 MYSQL_8_4 MYSQL_9
-- server: log_bin_compress=1
-- before
CREATE TABLE t (id INT PRIMARY KEY, shape GEOMETRY, west TEXT CHARACTER SET latin1 UNIQUE, u UUID, ip INET6, ip4 INET4, doc JSON,
  name VARCHAR(9) COLLATE utf8mb4_uca1400_ai_ci, hidden INT INVISIBLE DEFAULT 4);
INSERT INTO t VALUES (1, ST_GeomFromText('MULTIPOINT(1 2, 3 4)', 4326), 'é', '123e4567-e89b-12d3-a456-426614170000', '2001:db8::', '10.0.0.0', '{"a":  1}', 'größe');
-- after
INSERT INTO t VALUES (2, POINT(1.5, 2), REPEAT('é', 999), '123e4567-e89b-12d3-a456-426614170000', '2001:db8::', '10.0.0.0', '[1,2]', 'größe');
ALTER TABLE t ADD padded VARCHAR(9) DEFAULT 'x' COMMENT 'A statement is compressed only if it is longer than log_bin_compress_min_len, which is 256 bytes unless somebody has changed it. So this comment goes on for a while, and says nothing of note, until the statement that holds it is long enough.';
XA START 'kept', 'branch', 7;
UPDATE t SET west = REPEAT('ü', 999) WHERE id = 2;
XA END 'kept', 'branch', 7;
XA PREPARE 'kept', 'branch', 7;
XA COMMIT 'kept', 'branch', 7;
XA START 'undone';
DELETE FROM t;
XA END 'undone';
XA PREPARE 'undone';
XA ROLLBACK 'undone';
SET time_zone = '+00:00';
ALTER TABLE t ADD first_second TIMESTAMP(1) NULL;
UPDATE t SET first_second = '1970-01-01 00:00:00.5';
