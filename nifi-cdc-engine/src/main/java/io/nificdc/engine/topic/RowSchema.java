package io.nificdc.engine.topic;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.JsonValues;
import io.nificdc.api.topic.TopicTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The columns that one partition's rows fill. With schematization, a column is added for each new field. */
final class RowSchema {
    private static final int MAX_COLUMNS = 1000;
    private static final int MAX_NAME_LENGTH = 255;
    private static final Set<String> RESERVED = Set.of(
            TopicTable.METADATA, "CURRENT_DATE", "CURRENT_ROLE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER");

    private final TopicTable.PartitionAppender appender;
    private final boolean schematized;
    /** The table's columns, by their folded names. */
    private final Map<String, TopicTable.Field> existing = new HashMap<>();
    /**
     * The columns to write. Only those that some record has named are included, so that the others keep their
     * defaults.
     */
    private final List<TopicTable.Field> filled = new ArrayList<>();

    private final List<TopicTable.Field> required;
    private final Map<String, Integer> indexOfField = new HashMap<>();
    private TableSchema schema;

    RowSchema(TopicTable.PartitionAppender appender, boolean schematized) {
        this.appender = appender;
        this.schematized = schematized;
        required = appender.fields().stream().filter(TopicTable.Field::required).toList();
        appender.fields().forEach(field -> existing.put(appender.fold(field.name()), field));
        for (String name :
                schematized ? List.of(TopicTable.METADATA) : List.of(TopicTable.METADATA, TopicTable.CONTENT)) {
            filled.add(requireNonNull(existing.get(appender.fold(name))));
        }
        schema = describe();
    }

    private TableSchema describe() {
        return new TableSchema(filled.stream()
                .map(field -> new Column(field.name(), requireNonNull(field.type()), false))
                .toList());
    }

    TableSchema schema() {
        return schema;
    }

    /**
     * Returns the values of one record's rows in the order of the {@link #schema}. Trailing NULLs may be left out. A
     * bad record leaves the schema unchanged.
     */
    List<@Nullable Object[]> fit(List<RecordConverter.Row> rows) {
        int before = filled.size();
        try {
            List<@Nullable Object[]> fitted = new ArrayList<>(rows.size());
            for (RecordConverter.Row row : rows) {
                fitted.add(
                        schematized
                                ? toColumns(row)
                                : new Object[] {
                                    json(row.metadata(), 0),
                                    json(JsonValues.print(row.value().content()), 1)
                                });
            }
            for (TopicTable.Field field : required) {
                int index = filled.indexOf(field);
                if (fitted.stream().anyMatch(values -> index < 0 || index >= values.length || values[index] == null)) {
                    throw new BadRecordException(
                            "it has no value for the column " + field.name() + ", which is NOT NULL");
                }
            }
            if (filled.size() > before) {
                schema = describe();
            }
            return fitted;
        } catch (BadRecordException e) {
            filled.subList(before, filled.size()).clear();
            indexOfField.values().removeIf(index -> index >= before);
            throw e;
        }
    }

    private byte[] json(byte[] text, int index) {
        if (text.length
                > Math.min(RecordConverter.MAX_VALUE_BYTES, filled.get(index).maxLength())) {
            throw new BadRecordException(
                    "its JSON is too long for " + filled.get(index).name() + ", which takes up to 16 MB");
        }
        return text;
    }

    private @Nullable Object[] toColumns(RecordConverter.Row row) {
        if (!(JsonValues.parsed(row.value().content()) instanceof Map<?, ?> fields)) {
            throw new BadRecordException(
                    "it has no fields to make columns of. Use the transform HoistField, or turn schematization off");
        }
        @Nullable Object[] values = new Object[filled.size() + fields.size()];
        values[0] = json(row.metadata(), 0);
        for (Map.Entry<?, ?> field : fields.entrySet()) {
            String name = String.valueOf(field.getKey());
            Object value = field.getValue();
            ColumnType declared = row.value().declared().get(name);
            if (value != null) {
                int index = indexFor(name, declared == null ? FieldValues.infer(value) : declared);
                if (values[index] != null) {
                    throw new BadRecordException("two of its fields would both fill the column "
                            + filled.get(index).name());
                }
                values[index] = FieldValues.fit(value, declared, filled.get(index));
            } else if (declared != null) {
                indexFor(name, declared);
            }
        }
        return values;
    }

    private int indexFor(String field, ColumnType type) {
        return indexOfField.computeIfAbsent(field, unused -> {
            String name = TopicNaming.resolve(field);
            if (name.isEmpty()
                    || name.length() > MAX_NAME_LENGTH
                    || name.indexOf('\0') >= 0
                    || RESERVED.stream().map(appender::fold).anyMatch(appender.fold(name)::equals)) {
                throw new BadRecordException("a field's name is empty, longer than " + MAX_NAME_LENGTH
                        + " characters or reserved. Use the transform ReplaceField");
            }
            return IntStream.range(0, filled.size())
                    .filter(index -> appender.fold(filled.get(index).name()).equals(appender.fold(name)))
                    .findAny()
                    .orElseGet(() -> addColumn(name, type));
        });
    }

    private int addColumn(String name, ColumnType type) {
        TopicTable.Field column = existing.get(appender.fold(name));
        if (column == null
                && existing.size()
                                + filled.stream()
                                        .filter(field -> !existing.containsValue(field))
                                        .count()
                        >= MAX_COLUMNS) {
            throw new BadRecordException("it would give the table more than " + MAX_COLUMNS + " columns");
        }
        if (column != null && column.type() == null) {
            throw new BadRecordException(
                    "the column " + name + " is " + column.declared() + ", which cannot be loaded");
        }
        filled.add(column == null ? appender.newField(name, type) : column);
        return filled.size() - 1;
    }
}
