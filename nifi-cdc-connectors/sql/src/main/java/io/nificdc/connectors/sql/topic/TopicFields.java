package io.nificdc.connectors.sql.topic;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.connectors.sql.dialect.TableFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The columns of a topic's table, whoever has made it, in the terms of the value model. */
record TopicFields(TableFormat format) {
    /** Where two look alike in a description, the earlier holds more. */
    private static final List<ColumnType> OUR_TYPES = List.of(
            ColumnType.decimal(ColumnType.MAX_PRECISION, 0),
            ColumnType.LONG,
            ColumnType.INT,
            ColumnType.BOOLEAN,
            ColumnType.DOUBLE,
            ColumnType.TEXT,
            ColumnType.JSON,
            ColumnType.BINARY,
            ColumnType.DATE,
            ColumnType.TIME,
            ColumnType.DATETIME,
            ColumnType.INSTANT);

    private static final Pattern SIZED = Pattern.compile("(\\w+)\\((\\d+)(?:, ?(\\d+))?\\)");

    TopicTable.Field planned(String name, ColumnType type) {
        return of(name, format.described(type), false);
    }

    TopicTable.Field of(String name, String described, boolean required) {
        Matcher sized = SIZED.matcher(described);
        String family = sized.matches() ? sized.group(1) : described;
        int size = sized.matches() ? Integer.parseInt(sized.group(2)) : Integer.MAX_VALUE;
        ColumnType type = OUR_TYPES.stream()
                .filter(ours -> format.described(ours).equals(described))
                .findFirst()
                .orElse(null);
        if (type == null) {
            type = switch (family) {
                case "NUMBER", "DECIMAL" ->
                    sized.matches() && sized.group(3) != null
                            ? ColumnType.decimal(size, Integer.parseInt(sized.group(3)))
                            : null;
                case "VARCHAR" -> ColumnType.TEXT;
                case "BINARY" -> ColumnType.BINARY;
                case "VARIANT", "OBJECT", "ARRAY" -> ColumnType.JSON;
                case "TIME" -> ColumnType.TIME;
                case "TIMESTAMP_NTZ" -> ColumnType.DATETIME;
                case "TIMESTAMP_TZ", "TIMESTAMP_LTZ" -> ColumnType.INSTANT;
                default -> null;
            };
        }
        return new TopicTable.Field(name, type, described, size, required);
    }
}
