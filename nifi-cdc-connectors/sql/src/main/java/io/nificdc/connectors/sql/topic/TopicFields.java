package io.nificdc.connectors.sql.topic;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.connectors.sql.dialect.TableFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Describes the columns of a topic's table in the types of the value model, whoever has created the table. */
record TopicFields(TableFormat format) {
    /** Where a warehouse describes two of these types alike, the earlier one holds more values. */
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
