-- Text arrives from a database whose characters take two or three bytes.
-- Catch: the log is read in the database's own encoding.
-- encoding: EUC_JP
-- before
CREATE TABLE words (word text PRIMARY KEY, note text);
INSERT INTO words VALUES ('日本語', 'ｶﾅ');
-- after
INSERT INTO words VALUES ('aｶ丂b漢', 'é');
UPDATE words SET word = '言葉' WHERE word = '日本語';
