package io.nificdc.connectors.mysql.ddl;

import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterPartitionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterStatementContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterTableContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CreateStatementContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CreateTableContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.DeleteStatementContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.DropDatabaseContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.DropIndexContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.DropStatementContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.DropTableContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.InsertStatementContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.RenamePairContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.RenameTableStatementContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.ReplaceStatementContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.SimpleStatementContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TableNameContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TableRefContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TruncateTableStatementContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.UpdateStatementContext;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Ddl;
import io.nificdc.connectors.mysql.server.ServerTraits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.ParseTree;

/** Works out what the statements in one server's log do to tables. */
public final class StatementAnalyzer {
    /** Longer writes are not parsed, because a log full of long inserts would slow the reader down. */
    private static final int MAX_PARSED_WRITE_LENGTH = 8 * 1024;

    private final ServerTraits traits;
    private final ServerLookup server;

    public StatementAnalyzer(ServerTraits traits, ServerLookup server) {
        this.traits = traits;
        this.server = server;
    }

    public List<StatementEffect> effects(LoggedStatement query, long offset) {
        AffectedTables affected = new AffectedTables(query);
        Predicate<TableId> reached = affected.tables().orElse(null);
        if (reached == null) {
            return List.of();
        }
        DdlParser parser = new DdlParser(affected.withoutPrefix(), traits);
        return (affected.isDdl() || query.sql().length() <= MAX_PARSED_WRITE_LENGTH
                        ? parser.parse()
                        : Optional.<SimpleStatementContext>empty())
                .flatMap(statement -> new Analysis(parser, affected, offset).of(statement))
                .orElseGet(() -> List.of(new StatementEffect.Unknown(reached, unclear(affected))));
    }

    private static String unclear(AffectedTables affected) {
        return "the log has a statement (" + affected.verb() + ") that may have changed it";
    }

    private final class Analysis {
        private final DdlParser parser;
        private final AffectedTables affected;
        private final long offset;

        Analysis(DdlParser parser, AffectedTables affected, long offset) {
            this.parser = parser;
            this.affected = affected;
            this.offset = offset;
        }

        /** Returns the effects, or empty for the kinds of statement that are left to {@link AffectedTables}. */
        Optional<List<StatementEffect>> of(SimpleStatementContext statement) {
            return switch (statement.getChild(0)) {
                case AlterStatementContext alter ->
                    Optional.of(alter.alterTable() == null ? List.of() : alter(alter.alterTable()));
                case CreateStatementContext create -> Optional.of(create(create));
                case DropStatementContext drop -> Optional.of(drop(drop));
                case RenameTableStatementContext rename -> Optional.of(rename(rename.renamePair()));
                case TruncateTableStatementContext truncate ->
                    Optional.of(unlessUncertain(truncate.tableRef(), new Ddl.Truncate()));
                case InsertStatementContext insert -> write(Stream.of(insert.tableRef()));
                case ReplaceStatementContext replace -> write(Stream.of(replace.tableRef()));
                case UpdateStatementContext update ->
                    write(DdlParser.all(update.tableReferenceList(), TableRefContext.class));
                case DeleteStatementContext delete ->
                    write(Stream.concat(
                            Stream.ofNullable(delete.tableRef()),
                            DdlParser.all(delete.tableReferenceList(), TableRefContext.class)));
                default -> Optional.empty();
            };
        }

        private List<StatementEffect> alter(AlterTableContext statement) {
            AlterTable alter = new AlterTable(parser, statement, server);
            List<StatementEffect> effects = new ArrayList<>(
                    alter.isHarmless()
                            ? on(statement.tableRef(), new Ddl.Harmless())
                            : unlessUncertain(statement.tableRef(), alter));
            DdlParser.all(statement, AlterPartitionContext.class)
                    .flatMap(partition -> Stream.ofNullable(partition.tableRef()))
                    .forEach(other -> effects.add(new StatementEffect.Unknown(
                            named(other), "it has traded rows with a partition of another table")));
            DdlParser.all(statement, TableNameContext.class)
                    .filter(name -> !parser.table(name).equals(parser.table(statement.tableRef())))
                    .forEach(name -> effects.addAll(renamed(statement.tableRef(), name)));
            return effects;
        }

        private List<StatementEffect> create(CreateStatementContext statement) {
            CreateTableContext table = statement.createTable();
            if (table != null && table.TEMPORARY_SYMBOL() == null) {
                return on(table.tableName(), table.ifNotExists() == null ? new Ddl.Create() : new Ddl.CreateIfAbsent());
            }
            return statement.createIndex() == null
                    ? List.of()
                    : on(statement.createIndex().createIndexTarget().tableRef(), new Ddl.Harmless());
        }

        private List<StatementEffect> drop(DropStatementContext statement) {
            return switch (statement.getChild(1)) {
                case DropDatabaseContext database ->
                    List.of(new StatementEffect.Understood(
                            table -> traits.isSameName(table.schema(), DdlParser.name(database.schemaRef())),
                            new Ddl.Drop()));
                case DropTableContext tables
                when tables.TEMPORARY_SYMBOL() == null ->
                    tables.tableRefList().tableRef().stream()
                            .flatMap(table -> on(table, new Ddl.Drop()).stream())
                            .toList();
                case DropIndexContext index ->
                    AlterTable.isPrimary(index.indexRef())
                            ? List.of(new StatementEffect.Unknown(named(index.tableRef()), "its key has changed"))
                            : on(index.tableRef(), new Ddl.Harmless());
                default -> List.of();
            };
        }

        /** The effects on new names come first, so that a swapped table reports the swap as its reason. */
        private List<StatementEffect> rename(List<RenamePairContext> pairs) {
            return pairs.stream()
                    .flatMap(pair -> renamed(pair.tableRef(), pair.tableName()).stream())
                    .sorted(Comparator.comparing(effect -> effect instanceof StatementEffect.Unknown))
                    .toList();
        }

        private List<StatementEffect> renamed(ParseTree from, ParseTree to) {
            return List.of(
                    new StatementEffect.Understood(
                            named(to), new Ddl.Replace(parser.table(from) + " was renamed to take its place")),
                    new StatementEffect.Unknown(named(from), "it was renamed to " + parser.table(to)));
        }

        /** Returns the effects of a write, or empty unless it is certain to have written only to these tables. */
        private Optional<List<StatementEffect>> write(Stream<TableRefContext> references) {
            List<TableId> tables = references.map(parser::table).toList();
            return server.writesStayIn(tables, offset)
                    ? Optional.of(List.of(new StatementEffect.Unknown(
                            parser.anyOf(tables),
                            "a write to it (" + affected.verb() + ") was logged as a statement, without its rows")))
                    : Optional.empty();
        }

        private List<StatementEffect> unlessUncertain(ParseTree table, Ddl ddl) {
            return parser.query().outcomeUncertain()
                    ? List.of(new StatementEffect.Unknown(named(table), unclear(affected)))
                    : on(table, ddl);
        }

        private List<StatementEffect> on(ParseTree table, Ddl ddl) {
            return List.of(new StatementEffect.Understood(named(table), ddl));
        }

        private Predicate<TableId> named(ParseTree table) {
            return parser.anyOf(List.of(parser.table(table)));
        }
    }
}
