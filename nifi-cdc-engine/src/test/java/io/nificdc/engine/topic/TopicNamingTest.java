package io.nificdc.engine.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.TopicSelection;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicNamingTest {
    @ParameterizedTest
    @CsvSource({
        "orders, ORDERS",
        "Order_Lines2, ORDER_LINES2",
        "a, A_97",
        "shop.orders, SHOP_ORDERS_#",
        "9-lives, _9_LIVES_#",
        "-x, __X_#"
    })
    void anUnmappedTopicGetsTheNameThatSnowflakesConnectorGivesIt(String topic, String table) {
        assertThat(new TopicNaming(" kafka ", "").table(topic))
                .isEqualTo(new TableId("KAFKA", table.replace("#", Long.toString(Math.abs((long) topic.hashCode())))));
    }

    @Test
    void aNameBeatsAPattern() {
        TopicNaming naming =
                new TopicNaming("\"raw\"", "shop.* : rest,\r\n shop.orders:\"Orders\",\nlog\\d{1,3}:logs,");
        assertThat(Stream.of("shop.orders", "shop.items", "log12")
                        .map(topic -> naming.table(topic).toString()))
                .containsExactly("raw.Orders", "raw.REST", "raw.LOGS");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "orders | topic:table",
                "a:x, a:y | two tables",
                "a:db.t | without its database",
                "*:t | Any text is .*",
                "a: | one name"
            })
    void aMapThatCannotWorkSaysWhy(String map, String reason) {
        assertThatThrownBy(() -> new TopicNaming("s", map))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void topicsAreNamesUnlessNoTopicCouldBeCalledSo() {
        TopicSelection topics = TopicSelection.parse("\uFEFF \"a.b\" ,\r\n`c`, log\\d{1,2},shop.*,");
        assertThat(topics.names()).containsExactly("a.b", "c");
        assertThat(Stream.of("a.b", "axb", "c", "log12", "log123", "shop.x").filter(topics::includes))
                .containsExactly("a.b", "c", "log12", "shop.x");
        assertThatThrownBy(() -> TopicSelection.parse("a b")).hasMessageContaining("commas");
        assertThatThrownBy(() -> TopicSelection.parse(" , ")).hasMessageContaining("must name topics");
    }
}
