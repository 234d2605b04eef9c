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
    private static final int MOST_COLUMNS = 1000;
    private static final int LONGEST_NAME = 255;
    private static final Set<String> RESERVED = Set.of(
            TopicTable.METADATA, "CURRENT_DATE", "CURRENT_ROLE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER");

    private final TopicTable.PartitionAppender partitionAppender;
    private final boolean schematized;
    /** The table's columns, by their folded names. */
    private final Map<String, TopicTable.Field> existing = new HashMap<>();
    /**
     * The columns to write. Only those that some record has named are included, so that the others keep their
     * defaults.
     */
    private final List<TopicTable.Field> filled = new ArrayList<>();

    private final List<TopicTable.Field> required;
    private final Map<String, Integer> placeOfField = new HashMap<>();
    private TableSchema schema;

    RowSchema(TopicTable.PartitionAppender partitionAppender, boolean schematized) {
        this.partitionAppender = partitionAppender;
        this.schematized = schematized;
        required = partitionAppender.fields().stream()
                .filter(TopicTable.Field::required)
                .toList();
        partitionAppender.fields().forEach(field -> existing.put(partitionAppender.fold(field.name()), field));
        for (String name :
                schematized ? List.of(TopicTable.METADATA) : List.of(TopicTable.METADATA, TopicTable.CONTENT)) {
            filled.add(requireNonNull(existing.get(partitionAppender.fold(name))));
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
                                ? spread(row)
                                : new Object[] {
                                    json(row.metadata(), 0),
                                    json(JsonValues.print(row.value().content()), 1)
                                });
            }
            for (TopicTable.Field field : required) {
                int place = filled.indexOf(field);
                if (fitted.stream().anyMatch(values -> place < 0 || place >= values.length || values[place] == null)) {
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
            placeOfField.values().removeIf(place -> place >= before);
            throw e;
        }
    }

    private byte[] json(byte[] text, int place) {
        if (text.length
                > Math.min(RecordConverter.MOST_VALUE_BYTES, filled.get(place).maxLength())) {
            throw new BadRecordException(
                    "its JSON is too long for " + filled.get(place).name() + ", which takes up to 16 MB");
        }
        return text;
    }

    private @Nullable Object[] spread(RecordConverter.Row row) {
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
                int place = place(name, declared == null ? FieldValues.infer(value) : declared);
                if (values[place] != null) {
                    throw new BadRecordException("two of its fields would both fill the column "
                            + filled.get(place).name());
                }
                values[place] = FieldValues.fit(value, declared, filled.get(place));
            } else if (declared != null) {
                place(name, declared);
            }
        }
        return values;
    }

    private int place(String field, ColumnType type) {
        return placeOfField.computeIfAbsent(field, unused -> {
            String name = TopicNaming.resolve(field);
            if (name.isEmpty()
                    || name.length() > LONGEST_NAME
                    || name.indexOf('\0') >= 0
                    || RESERVED.stream().map(partitionAppender::fold).anyMatch(partitionAppender.fold(name)::equals)) {
                throw new BadRecordException("a field's name is empty, longer than " + LONGEST_NAME
                        + " characters or reserved. Use the transform ReplaceField");
            }
            return IntStream.range(0, filled.size())
                    .filter(place ->
                            partitionAppender.fold(filled.get(place).name()).equals(partitionAppender.fold(name)))
                    .findAny()
                    .orElseGet(() -> fill(name, type));
        });
    }

    private int fill(String name, ColumnType type) {
        TopicTable.Field column = existing.get(partitionAppender.fold(name));
        if (column == null
                && existing.size()
                                + filled.stream()
                                        .filter(field -> !existing.containsValue(field))
                                        .count()
                        >= MOST_COLUMNS) {
            throw new BadRecordException("it would give the table more than " + MOST_COLUMNS + " columns");
        }
        if (column != null && column.type() == null) {
            throw new BadRecordException(
                    "the column " + name + " is " + column.declared() + ", which cannot be loaded");
        }
        filled.add(column == null ? partitionAppender.newField(name, type) : column);
        return filled.size() - 1;
    }
}
