package io.nificdc.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TransformsTest extends TopicTestBase {
    @Test
    void kafkasOwnTransformsAndPredicatesApplyInOrder() throws Exception {
        execute("CREATE TABLE $t (RECORD_METADATA JSON, PRICE VARCHAR)");
        send(
                "{\"id\":1,\"card\":\"4111\",\"user\":{\"name\":\"a\"},\"at\":1000,\"price\":12345678901234567890.10}",
                null,
                "[]");
        start("Enable Schematization", "true", "Kafka Transforms", """
                transforms = drop, flat, mask, key, time\r
                transforms.drop.type=Filter
                transforms.drop.predicate=gone
                predicates=gone
                predicates.gone.type=org.apache.kafka.connect.transforms.predicates.RecordIsTombstone
                transforms.flat.type=org.apache.kafka.connect.transforms.Flatten$Value
                transforms.flat.delimiter=_
                transforms.mask.type=MaskField$Value
                transforms.mask.fields=card
                transforms.key.type=ValueToKey
                transforms.key.fields=id
                transforms.time.type=TimestampConverter$Value
                transforms.time.field=at
                transforms.time.target.type=Timestamp
                """);
        loading.awaitReport("offset 2", "the transform flat fails");
        assertThat(rows("concat_ws('|', ID, PRICE, CARD, USER_NAME, \"AT\", " + member("key") + ")"))
                .containsExactly("1|12345678901234567890.10||a|1970-01-01 00:00:01|{\"id\":1}");
    }
}
