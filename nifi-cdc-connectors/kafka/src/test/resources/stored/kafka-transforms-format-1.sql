CREATE SCHEMA _NIFI_CDC;
CREATE TABLE _NIFI_CDC.TOPIC_TRANSFORMS (TOPIC VARCHAR, TARGET_SCHEMA VARCHAR, TARGET_TABLE VARCHAR, TRANSFORMS VARCHAR, FORMAT_VERSION INTEGER);
INSERT INTO _NIFI_CDC.TOPIC_TRANSFORMS VALUES ('@topic@', 'kafka', '@topic@', 'transforms=mask
transforms.mask.type=org.apache.kafka.connect.transforms.MaskField$Value
transforms.mask.fields=card', 1);
