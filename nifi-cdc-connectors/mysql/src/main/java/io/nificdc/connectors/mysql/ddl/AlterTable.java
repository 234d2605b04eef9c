package io.nificdc.connectors.mysql.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterListItemContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterTableContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CreateTableOptionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.FieldDefinitionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.IdentifierContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.PartitionDefinitionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.StandaloneAlterCommandsContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TableConstraintDefContext;
import io.nificdc.api.model.ColumnLineage;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.source.Ddl;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** What an ALTER TABLE does to the table that it names. */
final class AlterTable implements Ddl.Alter {
    /** Stands for CHARACTER SET DEFAULT, which means the database's character set, and that is not known here. */
    static final String UNKNOWN_CHARSET = "default";

    private static final Set<String> ENGINES_THAT_KEEP_ROWS = Set.of("innodb", "myisam", "aria");

    private final DdlParser parser;
    private final AlterTableContext statement;
    private final ServerLookup server;
    private final List<AlterListItemContext> clauses;
    private final List<CreateTableOptionContext> options;
    private final ColumnOrder order = new ColumnOrder();

    AlterTable(DdlParser parser, AlterTableContext statement, ServerLookup server) {
        this.parser = parser;
        this.statement = statement;
        this.server = server;
        this.clauses = DdlParser.all(statement, AlterListItemContext.class).toList();
        this.options = DdlParser.all(statement, CreateTableOptionContext.class).toList();
        clauses.forEach(order::read);
    }

    boolean isHarmless() {
        return order.isUnchanged() && newCharset().isEmpty() && whyRowsChange().isEmpty();
    }

    private Optional<String> whyRowsChange() {
        if (clauses.stream().anyMatch(this::changesPrimaryKey)) {
            return Optional.of("its key has changed");
        }
        if (DdlParser.all(statement, StandaloneAlterCommandsContext.class).anyMatch(AlterTable::movesRows)) {
            return Optional.of("DDL on its partitions or its tablespace has removed or brought rows");
        }
        return Optional.of("it has a new engine, or an option whose effect is not known")
                .filter(reason -> options.stream().anyMatch(AlterTable::mayLoseRows));
    }

    private boolean changesPrimaryKey(AlterListItemContext clause) {
        ParseTree named = clause.indexRef() != null
                ? clause.indexRef()
                : clause.CONSTRAINT_SYMBOL() != null ? clause.identifier() : null;
        return clause.PRIMARY_SYMBOL() != null
                || (named != null && clause.DROP_SYMBOL() != null && isPrimary(named))
                || DdlParser.all(clause, TableConstraintDefContext.class)
                        .anyMatch(constraint -> constraint.PRIMARY_SYMBOL() != null)
                || DdlParser.all(clause, FieldDefinitionContext.class)
                        .anyMatch(field -> new ColumnClause(parser, field).declaresPrimaryKey());
    }

    static boolean isPrimary(ParseTree index) {
        return DdlParser.name(index).equalsIgnoreCase("PRIMARY");
    }

    /**
     * Returns whether a partition or tablespace command may add or remove rows. Reorganised ranges must cover the old
     * ones, but rows that reorganised lists leave out are dropped.
     */
    private static boolean movesRows(StandaloneAlterCommandsContext command) {
        return switch (command.getStart().getType()) {
            case MySqlLexer.ADD_SYMBOL,
                    MySqlLexer.COALESCE_SYMBOL,
                    MySqlLexer.REBUILD_SYMBOL,
                    MySqlLexer.OPTIMIZE_SYMBOL,
                    MySqlLexer.ANALYZE_SYMBOL,
                    MySqlLexer.CHECK_SYMBOL,
                    MySqlLexer.SECONDARY_LOAD_SYMBOL,
                    MySqlLexer.SECONDARY_UNLOAD_SYMBOL -> false;
            case MySqlLexer.REORGANIZE_SYMBOL ->
                DdlParser.all(command, PartitionDefinitionContext.class)
                        .anyMatch(partition -> partition.IN_SYMBOL() != null);
            default -> true;
        };
    }

    /** Unknown options count as unsafe. The grammar parses any two words as an option, even REMOVE PARTITIONING. */
    private static boolean mayLoseRows(CreateTableOptionContext option) {
        return option.engineRef() == null
                ? option.UNION_SYMBOL() != null
                        || (option.getChild(0) instanceof IdentifierContext
                                && !option.getText().equalsIgnoreCase("REMOVEPARTITIONING"))
                : !ENGINES_THAT_KEEP_ROWS.contains(
                        DdlParser.name(option.engineRef()).toLowerCase(Locale.ROOT));
    }

    private Optional<String> conversion() {
        return clauses.stream()
                .filter(clause -> clause.CONVERT_SYMBOL() != null)
                .findFirst()
                .map(clause -> DdlParser.charset(clause).orElse(UNKNOWN_CHARSET));
    }

    private Optional<String> newCharset() {
        return options.stream()
                .flatMap(option -> DdlParser.charset(option).stream())
                .findFirst()
                .or(this::conversion);
    }

    @Override
    public ColumnLineage lineage(List<String> columns) {
        List<ColumnOrder.Slot> slots = order.arrange(columns);
        return new ColumnLineage(
                slots.stream().map(ColumnOrder.Slot::name).toList(),
                slots.stream()
                        .filter(slot -> slot.former() != null)
                        .collect(toMap(ColumnOrder.Slot::name, slot -> requireNonNull(slot.former()))));
    }

    @Override
    public Ddl.Altered applyTo(SourceTableSchema before) {
        whyRowsChange().ifPresent(reason -> {
            throw new IllegalArgumentException(reason);
        });
        boolean exotic = parser.query().has(LoggedStatement.Mode.EXOTIC)
                || (parser.server().mariaDb() && parser.query().has(LoggedStatement.Mode.EMPTY_STRING_IS_NULL));
        if (exotic
                || (conversion().isPresent()
                        && !(order.isUnchanged() && conversion().equals(newCharset())))) {
            throw new IllegalArgumentException(
                    "it was altered under an unusual sql_mode, or converted and altered at once");
        }
        DeclaredTable old = DeclaredTable.of(before);
        Outcome outcome = new Outcome(newCharset().orElse(old.defaultCharset()));
        for (ColumnOrder.Slot slot : order.arrange(before.schema().names())) {
            String former = slot.former();
            if (former == null) {
                outcome.add(slot.name(), new ColumnClause(parser, requireNonNull(slot.field())));
            } else {
                outcome.change(old.column(former), slot.name(), slot.field());
            }
        }
        if (outcome.changesAnInput) {
            outcome.columns.stream()
                    .filter(column -> column.role() == DeclaredColumn.Role.GENERATED)
                    .forEach(column ->
                            outcome.unknown.put(column.name(), "is generated from a column that was altered"));
        }
        return new Ddl.Altered(
                new DeclaredTable(outcome.charset, old.primaryKey(), outcome.columns).sourceSchema(),
                outcome.defaults,
                outcome.unknown,
                outcome.reprinted);
    }

    private final class Outcome {
        final String charset;
        final List<DeclaredColumn> columns = new ArrayList<>();
        final Map<String, String> defaults = new HashMap<>();
        final Map<String, String> unknown = new HashMap<>();
        final Set<String> reprinted = new HashSet<>();

        boolean changesAnInput;

        Outcome(String charset) {
            this.charset = charset;
        }

        void add(String name, ColumnClause clause) {
            DeclaredColumn column = clause.declared(name, charset, /* key= */ false, DeclaredColumn.Role.PLAIN);
            columns.add(column);
            if (clauses.stream()
                    .anyMatch(other -> other.ALTER_SYMBOL() != null
                            && other.columnInternalRef() != null
                            && DdlParser.name(other.columnInternalRef()).equalsIgnoreCase(name))) {
                unknown.put(name, "is new, and its default was changed by the same statement");
                return;
            }
            try {
                new ColumnDefaults(clause, column, server).value().ifPresent(value -> defaults.put(name, value));
            } catch (IllegalArgumentException e) {
                unknown.put(name, String.valueOf(e.getMessage()));
            }
        }

        void change(DeclaredColumn old, String name, @Nullable FieldDefinitionContext field) {
            ColumnClause clause = field == null ? null : new ColumnClause(parser, field);
            DeclaredColumn column = clause != null
                    ? clause.declared(name, charset, old.key(), old.role())
                    : conversion().map(old::converted).orElse(old).renamed(name);
            columns.add(column);
            if (column.scale() != old.scale()
                    && (column.family() == DeclaredColumn.Family.TIME
                            || column.family() == DeclaredColumn.Family.DECIMAL)) {
                reprinted.add(name);
            }
            boolean untouched = clause == null && column.charset().equals(old.charset());
            changesAnInput |= old.role() != DeclaredColumn.Role.PLAIN
                    && (clause != null
                            || (conversion().isPresent() && !old.charset().equals(DeclaredColumn.NO_CHARSET)));
            // CONVERT TO keeps the bytes of ENUM and SET labels, whatever they mean in the new character set.
            boolean mislabeled =
                    clause == null && !old.labels().isEmpty() && !old.charset().matches("utf8mb3|ascii");
            if (clause != null && clause.isGenerated()) {
                unknown.put(name, "is generated, and the server may have computed it anew");
            } else if (!untouched
                    && (mislabeled
                            || (clause != null && clause.leavesSizeToServer())
                            || !TypeConversions.keepValues(
                                    old, column, parser.query().has(LoggedStatement.Mode.STRICT)))) {
                unknown.put(name, "was altered in a way that may have changed its values");
            }
        }
    }
}
