package io.nificdc.standin;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The metadata of a table. Its rows are in DuckDB, under a name that is never reused. */
final class Table {
    /** A column. Its masking policy and its tags stay with it when it is renamed. */
    static final class Field {
        volatile String name;
        volatile DataType type;
        volatile @Nullable String policy;
        final boolean required;
        final String collation;
        final Set<List<String>> tags = ConcurrentHashMap.newKeySet();

        Field(String name, DataType type, boolean required, String collation) {
            this.name = name;
            this.type = type;
            this.required = required;
            this.collation = type.family() == DataType.Family.VARCHAR ? collation : "";
        }

        Field copy() {
            Field copy = new Field(name, type, required, collation);
            copy.policy = policy;
            copy.tags.addAll(tags);
            return copy;
        }

        String inDuckDb() {
            return Table.inDuckDb(name);
        }

        String definition() {
            return inDuckDb() + " " + type.inDuckDb() + (required ? " NOT NULL" : "");
        }
    }

    private static final AtomicLong IDS = new AtomicLong();
    private static final Pattern CAPITALS = Pattern.compile("[A-Z^]");

    final TableId id;
    final int icebergVersion;
    final List<Field> fields = new CopyOnWriteArrayList<>();
    final String inDuckDb = "table" + IDS.incrementAndGet();

    Table(TableId id, int icebergVersion) {
        this.id = id;
        this.icebergVersion = icebergVersion;
    }

    /** Names are case-sensitive in Snowflake but not in DuckDB, so each capital letter is marked with ^. */
    static String inDuckDb(String name) {
        return Quotes.name(CAPITALS.matcher(name).replaceAll("^$0"));
    }

    /** A view has no fields here, because only DuckDB knows its columns. */
    boolean isView() {
        return fields.isEmpty();
    }

    Optional<Field> find(String name) {
        return fields.stream().filter(field -> field.name.equals(name)).findAny();
    }

    Field field(String name) {
        return find(name).orElseThrow(() -> SnowflakeError.invalid("invalid identifier '" + name + "'"));
    }
}
