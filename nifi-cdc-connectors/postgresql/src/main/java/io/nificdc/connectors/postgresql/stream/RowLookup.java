package io.nificdc.connectors.postgresql.stream;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.postgresql.catalog.CatalogTable;
import io.nificdc.connectors.postgresql.catalog.DeclaredColumn;
import io.nificdc.connectors.postgresql.catalog.Index;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Looks up values that the log lacks, such as generated columns and unchanged TOAST values, in one source table. Each
 * query also serves the later changes that have already arrived.
 */
final class RowLookup {

    private static final int MAX_ROWS = 1000;

    /** A larger row gets a query of its own, which bounds the size of a batched query's result. */
    private static final int MAX_BYTES_PER_ROW = 8 * 1024;

    private static final int CHARACTERS_PER_ENTRY = 100;

    /**
     * The result of a lookup for one row.
     *
     * @param writer the transaction that wrote the row, or 0 if the row has gone
     * @param values the values, or null if the row needs a query of its own
     */
    record Answer(long writer, @Nullable List<@Nullable String> values) {}

    private final LookupConnection lookups;
    private final FollowedTable table;
    private final List<DeclaredColumn> columns;
    private final boolean keyed;

    /** The tuple indexes that identify a row: its key, or else all columns that the log has. */
    private final int[] identifying;

    private final int[] generated;

    /** This becomes false once the server has failed to compare the values in their own types. */
    private boolean usesIndex = true;

    /**
     * {@code columns} is in the order of a {@link Tuple}, and {@code key} and {@code generated} are indexes into it.
     */
    RowLookup(LookupConnection lookups, FollowedTable table, List<DeclaredColumn> columns, int[] key, int[] generated) {
        this.lookups = lookups;
        this.table = table;
        this.columns = columns;
        this.keyed = key.length > 0;
        this.identifying = keyed
                ? key
                : IntStream.range(0, columns.size())
                        .filter(place -> !columns.get(place).computed())
                        .toArray();
        this.generated = generated;
    }

    /**
     * Fills in the generated columns and those in {@code others}. They become NULL if the row has gone meanwhile. They
     * also become NULL if the lookup is skipped, and then the table's suspected drift is returned.
     */
    Optional<SuspectedDrift> fill(Tuple row, int[] others, int transaction, Supplier<Stream<Tuple>> upcoming) {
        try {
            lookUp(row, others, transaction, upcoming);
            return Optional.empty();
        } catch (LookupConnection.Skipped skipped) {
            for (int place : ArrayUtils.addAll(generated, others)) {
                row.set(place, null);
            }
            return Optional.of(skipped.drift);
        }
    }

    private void lookUp(Tuple row, int[] others, int transaction, Supplier<Stream<Tuple>> upcoming)
            throws LookupConnection.Skipped {
        if (!isIdentified(row)) {
            throw TableException.reload(table.id, "the log lacks a value by which its row could be looked up");
        }
        lookups.ensureVisible(transaction);
        List<@Nullable String> identity = identity(row);
        int[] wanted = ArrayUtils.addAll(generated, others);
        Answer answer = others.length == 0 ? fromBatch(identity, upcoming) : null;
        if (answer == null || answer.values == null) {
            answer = requireNonNull(find(List.of(identity), wanted).get(identity));
        }
        for (int i = 0; i < wanted.length; i++) {
            row.set(wanted[i], requireNonNull(answer.values).get(i));
        }
        // Without a key, any row with the same logged values will do, because all have the same generated values.
        if (keyed ? answer.writer != Integer.toUnsignedLong(transaction) : answer.writer == 0) {
            lookups.noteAhead(table.id);
        }
    }

    private boolean isIdentified(Tuple row) {
        return Arrays.stream(identifying).allMatch(row::isKnown);
    }

    private List<@Nullable String> identity(Tuple row) {
        return Arrays.stream(identifying).<@Nullable String>mapToObj(row::text).toList();
    }

    private Answer fromBatch(List<@Nullable String> identity, Supplier<Stream<Tuple>> upcoming)
            throws LookupConnection.Skipped {
        Answer kept = lookups.kept(this, identity);
        if (kept != null) {
            return kept;
        }
        lookups.requireUnpaused(table.id);
        Map<List<@Nullable String>, Answer> answers = find(
                Stream.concat(
                                Stream.of(identity),
                                upcoming.get().filter(this::isIdentified).map(this::identity))
                        .distinct()
                        .limit(MAX_ROWS)
                        .toList(),
                generated);
        lookups.keep(
                this,
                answers,
                answers.entrySet().stream()
                        .mapToLong(entry -> characters(entry.getKey())
                                + characters(requireNonNullElse(entry.getValue().values, List.of())))
                        .sum());
        return requireNonNull(answers.get(identity));
    }

    private static long characters(List<@Nullable String> values) {
        return values.stream()
                .mapToLong(value -> CHARACTERS_PER_ENTRY + StringUtils.length(value))
                .sum();
    }

    /** Returns an answer for every requested row, even for one that has gone. */
    private Map<List<@Nullable String>, Answer> find(List<List<@Nullable String>> rows, int[] wanted)
            throws LookupConnection.Skipped {
        Map<List<@Nullable String>, Answer> answers = new HashMap<>();
        Answer gone = new Answer(0, Collections.nCopies(wanted.length, null));
        rows.forEach(row -> answers.put(row, gone));
        CatalogTable current = table.present().orElse(null);
        if (current != null) {
            query(current, rows, wanted).forEach(found -> {
                Answer earlier = answers.replace(found.getKey(), found.getValue());
                if (earlier != null && earlier.writer != 0) {
                    answers.put(found.getKey(), ambiguous(rows));
                }
            });
        }
        return answers;
    }

    /**
     * Handles two source rows with one identity. In a batch this may not be the row that is being decoded, so it is
     * looked up again when its turn comes.
     */
    private Answer ambiguous(List<List<@Nullable String>> rows) {
        if (rows.size() == 1) {
            throw TableException.reload(
                    table.id, "the log cannot tell apart two of its rows that differ in values that it lacks");
        }
        return new Answer(1, null);
    }

    private List<Map.Entry<List<@Nullable String>, Answer>> query(
            CatalogTable current, List<List<@Nullable String>> rows, int[] wanted) throws LookupConnection.Skipped {
        int[] indexed = indexed(current);
        String isSmall = rows.size() == 1
                ? "true"
                : "octet_length(concat(" + list(wanted, place -> name(current, place)) + ")) <= " + MAX_BYTES_PER_ROW;
        List<String> selected = new ArrayList<>(List.of(keyed ? "t.xmin" : "DISTINCT 1", "size.small"));
        Arrays.stream(identifying).forEach(place -> selected.add(printed(name(current, place), "true")));
        Arrays.stream(wanted).forEach(place -> selected.add(printed(name(current, place), "size.small")));
        String sql =
                "SELECT " + String.join(", ", selected) + " FROM " + current.inFromClause() + " AS t, LATERAL (SELECT "
                        + isSmall + " OFFSET 0) AS size (small) WHERE " + byIndex(current, indexed, rows)
                        + (keyed && usesIndex ? "" : " AND " + byText(current, rows));
        try {
            return lookups.query(
                    table.id, keyed && usesIndex, session -> session.query(sql, found -> answer(found, wanted.length)));
        } catch (SQLException e) {
            ErrorLog.log(RowLookup.class, "Values of " + table.id + " cannot be looked up", e);
            if (indexed.length > 0) {
                usesIndex = false;
                return query(current, rows, wanted);
            }
            // The server's message is left out, because it may quote a value.
            throw TableException.reload(
                    table.id, "a value that the log lacks could not be looked up, with SQLSTATE " + e.getSQLState());
        }
    }

    private Map.Entry<List<@Nullable String>, Answer> answer(ResultSet found, int wanted) throws SQLException {
        List<@Nullable String> texts = new ArrayList<>();
        for (int i = 0; i < identifying.length + wanted; i++) {
            texts.add(found.getString(i + 3));
        }
        return Map.entry(
                texts.subList(0, identifying.length),
                new Answer(
                        found.getLong(1),
                        found.getBoolean(2) ? texts.subList(identifying.length, texts.size()) : null));
    }

    /** Returns the positions within {@link #identifying} of the columns by which an index can find the rows. */
    private int[] indexed(CatalogTable current) {
        IntStream all = IntStream.range(0, usesIndex ? identifying.length : 0);
        return keyed
                ? all.toArray()
                : all.filter(i -> current.indexes().stream()
                                .filter(index ->
                                        index.table() == current.declared().id())
                                .map(Index::columns)
                                .anyMatch(names -> names.getFirst()
                                        .equals(columns.get(identifying[i]).name())))
                        .toArray();
    }

    private String byIndex(CatalogTable current, int[] indexed, List<List<@Nullable String>> rows) {
        if (keyed && usesIndex) {
            return "(" + list(identifying, place -> name(current, place)) + ") IN ("
                    + rows.stream()
                            .map(row -> "(" + list(indexed, i -> literal(row.get(i))) + ")")
                            .collect(joining(", "))
                    + ")";
        }
        return Arrays.stream(indexed)
                .mapToObj(i -> {
                    String name = name(current, identifying[i]);
                    return "(" + name + " IN ("
                            + rows.stream()
                                    .map(row -> literal(row.get(i)))
                                    .distinct()
                                    .collect(joining(", ")) + ")"
                            + (rows.stream().anyMatch(row -> row.get(i) == null)
                                    ? " OR " + name + " IS NULL) AND "
                                    : ") AND ");
                })
                .collect(joining("", "", "true"));
    }

    /**
     * Builds a condition on the values' text, which works for any type. It may match a few other rows, which the
     * caller ignores.
     */
    private String byText(CatalogTable current, List<List<@Nullable String>> rows) {
        return "concat(''"
                + Arrays.stream(identifying)
                        .mapToObj(place -> ", " + name(current, place))
                        .collect(joining()) + ") COLLATE \"C\" IN (VALUES "
                + rows.stream()
                        .map(row -> "("
                                + Quotes.text(row.stream()
                                        .map(value -> Objects.toString(value, ""))
                                        .collect(joining())) + ")")
                        .collect(joining(", "))
                + ")";
    }

    /** Builds an expression that prints a value as the log does. A cast to text differs from that for some types. */
    private static String printed(String column, String condition) {
        return "CASE WHEN " + condition + " AND num_nulls(" + column + ") = 0 THEN concat(" + column
                + ") COLLATE \"C\" END";
    }

    /** Returns a column's current name in SQL, or NULL if the column has been dropped since. */
    private String name(CatalogTable current, int place) {
        DeclaredColumn then = columns.get(place);
        Optional<DeclaredColumn> now = current.declared().column(then.number());
        if (now.isEmpty() && ArrayUtils.contains(identifying, place)) {
            throw TableException.reload(
                    table.id, "its rows were to be looked up by " + then.name() + ", which has been dropped");
        }
        return now.map(column -> "t." + Quotes.name(column.name())).orElse("NULL::text");
    }

    private static String literal(@Nullable String value) {
        return value == null ? "NULL" : Quotes.text(value);
    }

    private static String list(int[] places, IntFunction<String> item) {
        return Arrays.stream(places).mapToObj(item).collect(joining(", "));
    }
}
