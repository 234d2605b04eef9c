-- Each of these changes rows, values or a key out of the log's sight, and only its own table is read again.
-- read again: nulls spaces labels rekeyed computed random parts spare lists moved anew derived relabeled
-- before
CREATE TABLE nulls (id INT PRIMARY KEY, v INT);
CREATE TABLE spaces (id INT PRIMARY KEY, v VARCHAR(5));
CREATE TABLE labels (id INT PRIMARY KEY, v SET('a', 'b'));
CREATE TABLE rekeyed (id INT PRIMARY KEY, v INT NOT NULL);
CREATE TABLE computed (id INT PRIMARY KEY, v INT AS (id * 2) STORED);
CREATE TABLE random (id INT PRIMARY KEY);
CREATE TABLE parts (id INT PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (10));
CREATE TABLE spare (id INT PRIMARY KEY);
CREATE TABLE lists (id INT PRIMARY KEY) PARTITION BY LIST (id) (PARTITION p VALUES IN (1, 2));
CREATE TABLE moving (id INT PRIMARY KEY);
CREATE TABLE anew (id INT PRIMARY KEY);
CREATE TABLE bystander (id INT PRIMARY KEY, nulls INT);
INSERT INTO nulls VALUES (1, NULL);
INSERT INTO spaces VALUES (1, 'a  ');
INSERT INTO labels VALUES (1, 'a,b');
INSERT INTO rekeyed VALUES (1, 2), (2, 1);
INSERT INTO computed (id) VALUES (1);
INSERT INTO random VALUES (1), (2);
INSERT INTO parts VALUES (1);
INSERT INTO spare VALUES (2);
INSERT INTO lists VALUES (1), (2);
INSERT INTO moving VALUES (1);
INSERT INTO anew VALUES (1);
CREATE TABLE derived (id INT PRIMARY KEY, price DECIMAL(5, 2), label VARCHAR(20) AS (CONCAT(price, ' EUR')) VIRTUAL);
CREATE TABLE relabeled (id INT PRIMARY KEY, v ENUM('a')) CHARSET = latin1;
INSERT INTO derived (id, price) VALUES (1, 1.5);
-- after
ALTER TABLE derived MODIFY price DECIMAL(12, 4);
ALTER TABLE relabeled CONVERT TO CHARACTER SET utf8mb4;
SET sql_mode = '';
ALTER TABLE nulls MODIFY v INT NOT NULL;
ALTER TABLE spaces MODIFY v CHAR(5);
ALTER TABLE labels MODIFY v SET('b', 'a');
ALTER TABLE rekeyed DROP PRIMARY KEY, ADD PRIMARY KEY (v);
ALTER TABLE computed MODIFY v INT AS (id * 3) STORED;
ALTER TABLE random ADD n BIGINT NOT NULL AUTO_INCREMENT UNIQUE;
ALTER TABLE parts EXCHANGE PARTITION low WITH TABLE spare;
ALTER TABLE lists REORGANIZE PARTITION p INTO (PARTITION p VALUES IN (1));
ALTER TABLE moving RENAME TO moved;
DROP TABLE anew;
CREATE TABLE IF NOT EXISTS anew (id INT PRIMARY KEY, v TEXT);
INSERT INTO anew VALUES (2, 'again');
INSERT INTO bystander VALUES (1, 1);
