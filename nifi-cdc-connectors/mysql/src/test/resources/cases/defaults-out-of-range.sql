-- Outside strict mode the server cuts a default in parentheses to fit, so the copy must not take it as it is written.
-- not on: MARIADB
-- read again: whole signless digits fixed bits years west narrow
-- before
CREATE TABLE `whole` (id INT PRIMARY KEY) SELECT 1 AS id;
CREATE TABLE `signless` (id INT PRIMARY KEY) SELECT 1 AS id;
CREATE TABLE `digits` (id INT PRIMARY KEY) SELECT 1 AS id;
CREATE TABLE `fixed` (id INT PRIMARY KEY) SELECT 1 AS id;
CREATE TABLE `bits` (id INT PRIMARY KEY) SELECT 1 AS id;
CREATE TABLE `years` (id INT PRIMARY KEY) SELECT 1 AS id;
CREATE TABLE `west` (id INT PRIMARY KEY) SELECT 1 AS id;
CREATE TABLE `narrow` (id INT PRIMARY KEY) SELECT 1 AS id;
-- after
SET sql_mode = '';
ALTER TABLE whole ADD v TINYINT DEFAULT (128);
ALTER TABLE signless ADD v DOUBLE UNSIGNED DEFAULT (-1);
ALTER TABLE digits ADD v DECIMAL(3, 2) DEFAULT (9.995);
ALTER TABLE `fixed` ADD v FLOAT(4, 2) DEFAULT (100);
ALTER TABLE bits ADD v BIT(3) DEFAULT (8);
ALTER TABLE years ADD v YEAR DEFAULT (1900);
ALTER TABLE west ADD v VARCHAR(5) CHARACTER SET latin1 DEFAULT ('数');
ALTER TABLE narrow ADD v VARCHAR(5) CHARACTER SET utf8mb3 DEFAULT ('🦆');
