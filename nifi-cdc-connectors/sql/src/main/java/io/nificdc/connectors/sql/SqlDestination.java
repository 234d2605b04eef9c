package io.nificdc.connectors.sql;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.destination.ControlState;
import io.nificdc.api.destination.Destination;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.PendingWrite;
import io.nificdc.api.destination.PurgeRequest;
import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.destination.StatusUpdate;
import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.KnownDefects;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.StoredColumns;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.model.ValueRange;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.Dialect;
import io.nificdc.connectors.sql.warehouse.Slicing;
import io.nificdc.connectors.sql.warehouse.TableFormat;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;

/** The destination protocol in SQL, for any {@link Warehouse}. */
public final class SqlDestination implements Destination {
    public static final String CONTROL_SCHEMA = "_NIFI_CDC";

    /** For journals and load tables, where users have grants. */
    public static final String STAGING_SCHEMA = "_NIFI_CDC_STAGING";

    private final Warehouse warehouse;
    private final Dialect dialect;
    private final NameMapping naming;
    private final MergeTransaction.Memory merges = new MergeTransaction.Memory();

    /** How far each table's unfinished purge of documents has come. */
    private final Map<TableId, Map<StoredCopies.PathIn, StoredDocuments.Cursor>> purges = new ConcurrentHashMap<>();

    private final RefusedBatches refusedBatches = new RefusedBatches();

    /** When each journal was last tested for masks, by the source's clock. */
    private final Map<Generation, Instant> testedAt = new ConcurrentHashMap<>();

    private volatile boolean isUpgraded;

    public SqlDestination(Warehouse warehouse, NameMapping naming) {
        this.warehouse = warehouse;
        this.dialect = warehouse.dialect();
        this.naming = naming;
    }

    @Override
    public String uri() {
        return warehouse.uri();
    }

    @Override
    public List<CheckResult> check() {
        return warehouse.check();
    }

    @Override
    public ValueRange valueRange() {
        return dialect.has(Dialect.Trait.NARROW_TYPES) ? ValueRange.NARROW : ValueRange.WIDE;
    }

    @Override
    public boolean hasVanished() {
        return warehouse.hasVanished();
    }

    @Override
    public Optional<ControlState> catalog() {
        return call(this::catalog);
    }

    private Optional<ControlState> catalog(Session session) throws SQLException {
        return exists(session, ControlTables.INSTALLATION)
                ? control(session).catalog(naming, warehouse.format(session))
                : Optional.empty();
    }

    @Override
    public boolean isAbandoned() {
        return call(this::isAbandoned);
    }

    private boolean isAbandoned(Session session) throws SQLException {
        List<TableId> vital = control(session).vitalTables();
        for (TableId table : vital) {
            if (exists(session, table)) {
                return false;
            }
        }
        Optional<String> owner =
                vital.isEmpty() ? Optional.empty() : warehouse.otherOwner(session, ControlTables.INSTALLATION);
        if (owner.isPresent()) {
            throw new UnavailableException(uri() + " belongs to another connector, with the role " + owner.get()
                    + ". This role cannot see its tables, and so cannot tell whether they have been dropped."
                    + " Choose another destination, or use that role.");
        }
        return true;
    }

    @Override
    public synchronized void install(String installation) {
        run(session -> {
            TableFormat format = warehouse.format(session);
            String earlier = catalog(session).map(ControlState::installation).orElse(installation);
            if (earlier.equals(installation)) {
                session.transact(unused -> control(session).install(installation, format));
            } else if (isAbandoned(session)) {
                new FormatUpgrade(session, warehouse).runIfDue();
                RuleTable rules = new RuleTable(session, warehouse);
                rules.write(earlier, rules.read().orElseThrow());
                for (TableMapping layout : control(session).layouts()) {
                    drop(session, layout.load(dialect));
                    drop(session, layout.journal(dialect));
                }
                session.transact(unused -> control(session).startAfresh(earlier, installation, format));
            }
        });
    }

    @Override
    public void takeOver(String earlier, String installation) {
        run(session -> control(session).takeOver(earlier, installation));
    }

    @Override
    public Map<TableId, Integer> ownedTables() {
        return call(session ->
                exists(session, ControlTables.INSTALLATION) ? control(session).ownedTables() : Map.of());
    }

    @Override
    public Optional<String> storedRules() {
        return call(session -> new RuleTable(session, warehouse).read());
    }

    @Override
    public void storeRules(String installation, String rules) {
        upgrade();
        run(session -> new RuleTable(session, warehouse).write(installation, rules));
    }

    @Override
    public StoredColumns storedColumns(TableId table) {
        return withCopies(table, session -> new StoredCopies(session, warehouse, table).columns());
    }

    @Override
    public List<String> storedFields(TableId table, List<String> paths) {
        return withCopies(table, session -> new StoredCopies(session, warehouse, table).fields(paths));
    }

    @Override
    public boolean purge(PurgeRequest purge) {
        return withCopies(purge.table(), session -> {
            if (!control(session).isOwnedBy(purge.installation())) {
                throw new UnavailableException(uri() + " belongs to another connector now");
            }
            boolean whole = new StoredCopies(session, warehouse, purge.table())
                    .purge(purge, purges.computeIfAbsent(purge.table(), table -> new ConcurrentHashMap<>()));
            if (whole) {
                purges.remove(purge.table());
            }
            return whole;
        });
    }

    private <T> T withCopies(TableId table, Session.Work<T> work) {

        return call(session -> {
            try {
                return work.run(session);
            } catch (SQLException e) {
                if (warehouse.classify(e) == Warehouse.Fault.PASSING) {
                    throw e;
                }
                throw refused(table, "to have excluded or deleted values looked for and erased", e);
            }
        });
    }

    /** Comes before the first write. Reading leaves an older format as it is, as the destination may be another connector's. */
    private void upgrade() {
        if (!isUpgraded) {
            synchronized (this) {
                run(session -> new FormatUpgrade(session, warehouse).runIfDue());
                isUpgraded = true;
            }
        }
    }

    @Override
    public void prepare(Generation generation, ReplicationSpec definition) {
        prepare(generation, definition, (session, layout, target) -> {
            if (definition.inheritance() == null) {
                session.execute(dialect.createOwnTable(
                        layout.load(dialect), layout.schema().load()));
            }
        });
    }

    @Override
    public Optional<List<String>> compare(Generation generation, ReplicationSpec definition) {
        return call(session ->
                new ExistingTableAdoption(session, warehouse, naming.layout(generation, definition)).compare());
    }

    @Override
    public void own(Generation generation, ReplicationSpec definition) {
        upgrade();
        run(session -> new ExistingTableAdoption(session, warehouse, naming.layout(generation, definition)).own());
    }

    @Override
    public void adopt(Generation generation, ReplicationSpec definition) {
        prepare(
                generation,
                definition,
                (session, layout, target) -> new ExistingTableAdoption(session, warehouse, layout).fit(target));
        TableMapping layout = naming.layout(generation, definition);
        run(session -> new JournalChecks(session, warehouse, layout)
                .requireExact(layout.schema().keyColumns()));
    }

    @Override
    public void renew(Generation generation, ReplicationSpec definition, OptionalLong watermark) {
        prepare(generation, definition, (session, layout, target) -> {
            if (!target.exists()) {
                throw TableException.reload(generation.table(), "its table in the destination is gone");
            }
            if (watermark.isPresent()) {
                control(session).setWatermark(generation, watermark.getAsLong());
            }
        });
    }

    /** What a generation needs beyond its record and its journal. */
    @FunctionalInterface
    private interface Extra {
        void make(Session session, TableMapping layout, TargetTable target) throws SQLException;
    }

    private void prepare(Generation generation, ReplicationSpec definition, Extra extra) {
        TableMapping layout = naming.layout(generation, definition);
        layout.requireDistinctNames(dialect);
        Map<String, ColumnType.Kind> unsupported = valueRange().unsupportedColumns(definition.schema());
        if (!unsupported.isEmpty()) {
            throw TableException.reloadAsText(generation.table(), unsupported);
        }
        purges.remove(generation.table());
        upgrade();
        run(session -> {
            try {
                TargetTable target = TargetTable.inspect(session, warehouse, layout);
                session.transact(unused -> {
                    create(session, layout, target);
                    extra.make(session, layout, target);
                });
            } catch (SQLException e) {
                throw switch (warehouse.classify(e)) {
                    case PASSING, OUT_OF_MEMORY, STRAINED -> warehouse.unavailable(e);
                    case DENIED, LASTING -> refused(generation.table(), "its journal", e);
                };
            }
        });
    }

    @Override
    public void archive(Generation generation, Instant time) {
        TableMapping layout = naming.layoutWithoutColumns(generation);
        run(session -> {
            if (!TargetTable.hasMetadata(warehouse.columns(session, layout.target()))) {
                return;
            }
            Slicing slicing = warehouse.slicing().orElse(null);
            if (slicing != null && !exists(session, layout.archive(time))) {
                new MeasuredTable(session, warehouse, slicing, layout.target()).copyTo(dialect, layout.archive(time));
            } else {
                session.execute("CREATE " + warehouse.format(session).keyword() + " IF NOT EXISTS "
                        + dialect.table(layout.archive(time)) + " " + dialect.copyOf(layout.target()));
            }
        });
    }

    @Override
    public ReplicationSpec definition(Generation generation) {
        return call(session -> control(session).requireLayout(generation).definition());
    }

    /** The record comes first, so that no table is ever left without one. */
    private void create(Session session, TableMapping layout, TargetTable target) throws SQLException {
        control(session).record(layout);
        // An owner that is right already stays: a merge may have published the table since it was inspected.
        if (control(session)
                .owner(layout.target())
                .filter(owner -> owner.source().equals(layout.source()))
                .isEmpty()) {
            control(session).setOwner(layout, target.owner());
        }
        session.execute(dialect.createSchema(layout.target().schema()));
        if (dialect.has(Dialect.Trait.HAS_GRANTS)) {
            session.execute(dialect.createSchema(STAGING_SCHEMA));
        }
        session.execute(
                dialect.createOwnTable(layout.journal(dialect), layout.schema().journal()));
    }

    @Override
    public PendingWrite append(StagingTable table, Batch batch) {
        upgrade();
        TableId name = TableMapping.staging(
                dialect,
                naming.table(table.source()),
                table.generation(),
                table.role().table());
        try {
            Warehouse.Commit commit =
                    warehouse.load(name, new Renamed(batch, naming.resolution().apply(batch.schema())));
            return () -> {
                try {
                    commit.await();
                    refusedBatches.noteStored(table.source());
                } catch (SQLException e) {
                    throw refusedRows(table.source(), name, e);
                }
            };
        } catch (SQLException e) {
            throw refusedRows(table.source(), name, e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Some loaders match values to columns by name. */
    private record Renamed(Batch batch, TableSchema schema) implements Batch {
        @Override
        public String id() {
            return batch.id();
        }

        @Override
        public RowReader open() throws IOException {
            return batch.open();
        }
    }

    private RuntimeException refusedRows(TableId source, TableId staging, SQLException failure) {
        Warehouse.Fault fault = warehouse.classify(failure);
        if ((fault == Warehouse.Fault.DENIED || fault == Warehouse.Fault.LASTING)
                && !call(session -> exists(session, staging))) {
            return TableException.reload(source, staging + " is gone from the destination");
        }
        if (fault == Warehouse.Fault.LASTING) {
            return refused(source, "its rows", failure);
        }
        return fault != Warehouse.Fault.PASSING && refusedBatches.noteRefused(source)
                ? TableException.reload(
                        source, refused(source, "its rows", failure).reason())
                : warehouse.unavailable(failure);
    }

    @Override
    public Optional<List<Merge.Result>> apply(Merge merge) {
        upgrade();
        if (dialect.has(Dialect.Trait.HAS_POLICIES)) {
            lookAgainEachHour(merge);
        }
        return call(session -> new MergeTransaction(session, warehouse, naming, merge, merges).run());
    }

    /** A tag may begin to mask a journal at any time, and merges would copy the masks. Only a table's first merge tests for that. */
    private void lookAgainEachHour(Merge merge) {
        merge.upTo()
                .sourceTime()
                .ifPresent(now -> merge.steps().forEach(step -> {
                    Instant last = testedAt.computeIfAbsent(step.generation(), first -> now);
                    if (Duration.between(last, now).toHours() >= 1) {
                        testedAt.put(step.generation(), now);
                        merges.forget(step.generation());
                    }
                }));
    }

    @Override
    public void report(StatusUpdate status) {
        upgrade();
        run(session -> new StatusView(session, dialect, naming).write(status));
    }

    @Override
    public Map<TableId, KnownDefects> damage() {
        return call(session -> StatusView.damage(session, warehouse));
    }

    @Override
    public Rehearsal rehearse() {
        SqlDryRun rehearsal = new SqlDryRun(warehouse);
        return (table, definition, adopted) -> call(session -> rehearsal.statements(
                session, naming.layout(new Generation(table, Instant.now().getEpochSecond(), 1), definition), adopted));
    }

    @Override
    public void tidy() {
        if (merges.pendingRows.mayBeLeft() && warehouse.slicing().isPresent()) {
            run(session -> merges.pendingRows.removeAll(session, warehouse));
        }
        try {
            warehouse.tidy();
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }

    @Override
    public void dropLoadTable(Generation generation) {
        upgrade();
        run(session -> {
            TableMapping layout = control(session).layout(generation).orElse(null);
            if (layout != null) {
                dropStaging(session, layout.source(), layout.load(dialect));
            }
        });
    }

    @Override
    public void retire(Generation generation) {
        merges.forget(generation);
        testedAt.remove(generation);
        upgrade();
        run(session -> {
            TableMapping layout = control(session).layout(generation).orElse(null);
            if (layout != null) {
                if (warehouse.slicing().isPresent()) {
                    merges.pendingRows.remove(session, warehouse, List.of(layout));
                }
                try {
                    dropStaging(session, layout.source(), layout.load(dialect));
                    dropStaging(session, layout.source(), layout.journal(dialect));
                } catch (TableException refusal) {
                    // With a watermark it would pass for current, in a merge or a takeover.
                    control(session).clearWatermark(generation);
                    throw refusal;
                }
                control(session).forget(generation);
            }
        });
    }

    private void dropStaging(Session session, TableId source, TableId staging) throws SQLException {
        try {
            drop(session, staging);
        } catch (SQLException e) {
            if (warehouse.classify(e) == Warehouse.Fault.PASSING) {
                throw e;
            }
            throw refused(source, "to drop " + staging, e);
        }
    }

    /** Snowflake's IF EXISTS does not excuse a missing schema. */
    private void drop(Session session, TableId table) throws SQLException {
        if (exists(session, table)) {
            session.execute("DROP TABLE IF EXISTS " + dialect.table(table));
        }
    }

    private boolean exists(Session session, TableId table) throws SQLException {
        return !warehouse.columns(session, table).isEmpty();
    }

    @Override
    public void close() {
        warehouse.close();
    }

    private ControlTables control(Session session) {
        return new ControlTables(session, dialect);
    }

    private TableException refused(TableId table, String what, SQLException failure) {
        return TableException.fail(table, "the destination refused " + what + ": " + warehouse.explain(failure));
    }

    private void run(Session.Action action) {
        call(Session.Action.asWork(action));
    }

    private <T> T call(Session.Work<T> work) {
        try (Session session = warehouse.connect()) {
            return work.run(session);
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }
}
