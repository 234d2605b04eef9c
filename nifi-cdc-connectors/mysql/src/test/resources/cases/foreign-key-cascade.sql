-- Child rows that a foreign key deletes, rekeys or sets to NULL, which the log does not carry.
-- before
CREATE TABLE teams (id INT PRIMARY KEY);
CREATE TABLE players (id INT PRIMARY KEY, team INT, FOREIGN KEY (team) REFERENCES teams (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE fans (id INT PRIMARY KEY, team INT, FOREIGN KEY (team) REFERENCES teams (id) ON DELETE SET NULL);
INSERT INTO teams VALUES (1), (2), (3);
INSERT INTO players VALUES (10, 1), (20, 2), (30, 3);
INSERT INTO fans VALUES (100, 1), (300, 3);
-- after
INSERT INTO players VALUES (11, 1);
DELETE FROM teams WHERE id = 1;
UPDATE teams SET id = 22 WHERE id = 2;
