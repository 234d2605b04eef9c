-- Keys that the server keeps apart stay apart, and one that it takes for the same leaves one live row.
-- before
CREATE TABLE exact (k VARBINARY(5) PRIMARY KEY, v INT);
CREATE TABLE padded (k VARCHAR(5) COLLATE utf8mb4_general_ci NOT NULL UNIQUE, v INT);
CREATE TABLE cased (k VARCHAR(5) COLLATE utf8mb4_bin PRIMARY KEY, v INT);
INSERT INTO exact VALUES ('a', 1), ('a ', 2), (x'6100', 3);
INSERT INTO padded VALUES ('a', 1), ('b ', 2);
INSERT INTO cased VALUES ('a', 1), ('A', 2), ('á', 3);
-- after
DELETE FROM exact WHERE k = 'a ';
UPDATE padded SET k = 'A ' WHERE k = 'a';
REPLACE INTO padded VALUES ('B', 3);
INSERT INTO padded VALUES ('a', 0) ON DUPLICATE KEY UPDATE v = 9;
UPDATE cased SET v = 0 WHERE k = 'A';
