package io.nificdc.connectors.duckdb.slice;

import io.nificdc.api.destination.Merge;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.LargeValueStrategy;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Chooses the tables of a merge whose large values must be written in slices, and runs a {@link SlicedMerge} on each.
 */
public final class MergeSlicer implements LargeValueStrategy {
    private final Warehouse warehouse;
    private final Supplier<Optional<Slicing>> slicing;
    private final PendingRows pendingRows = new PendingRows();

    /** Takes a supplier whose answer is present once the file holds large rows. */
    public MergeSlicer(Warehouse warehouse, Supplier<Optional<Slicing>> slicing) {
        this.warehouse = warehouse;
        this.slicing = slicing;
    }

    @Override
    public WriteAhead newWriteAhead(Session session, OpenMerge merge) {
        return new Slices(session, merge);
    }

    @Override
    public void removeLeftovers() throws SQLException {
        if (pendingRows.mayBeLeft() && slicing.get().isPresent()) {
            try (Session session = warehouse.connect()) {
                pendingRows.removeAll(session, warehouse);
            }
        }
    }

    @Override
    public void removeLeftovers(Session session, TableMapping mapping) throws SQLException {
        if (slicing.get().isPresent()) {
            pendingRows.remove(session, warehouse, List.of(mapping));
        }
    }

    private record SizedTable(Table table, MergeSize size) {
        TableMapping mapping() {
            return table.sql().mapping();
        }
    }

    private final class Slices implements WriteAhead {
        private final Session session;
        private final OpenMerge merge;

        /** The tables to which slices may have been written. */
        private List<TableMapping> written = List.of();

        Slices(Session session, OpenMerge merge) {
            this.session = session;
            this.merge = merge;
        }

        /** Slices are committed one by one, so the DDL before them is committed too. */
        @Override
        public void run() throws SQLException {
            List<SizedTable> sliced = choose(measure());
            if (!sliced.isEmpty() && merge.isCurrent()) {
                session.execute("COMMIT");
                pendingRows.begin();
                written = sliced.stream().map(SizedTable::mapping).toList();
                for (SizedTable table : sliced) {
                    write(table);
                }
                session.execute("BEGIN");
            }
        }

        /** Returns the tables, smallest first. There are none unless the file holds large rows. */
        private List<SizedTable> measure() throws SQLException {
            List<SizedTable> sized = new ArrayList<>();
            for (Table table : merge.tables()) {
                table.markInProgress(/* alone= */ false);
                Slicing limits = slicing.get().orElse(null);
                if (limits != null) {
                    SlicedMerge.removePendingRows(session, table.sql().target());
                    sized.add(new SizedTable(table, new MergeSize(session, warehouse, limits, table, merge.upTo())));
                }
            }
            sized.sort(Comparator.comparingLong(table -> table.size.bytes));
            return sized;
        }

        /**
         * The shared transaction has room for one slice. The smallest tables get that room, and the rest are sliced.
         */
        private List<SizedTable> choose(List<SizedTable> smallestFirst) throws SQLException {
            List<SizedTable> sliced = new ArrayList<>();
            long total = 0;
            for (SizedTable sized : smallestFirst) {
                sized.table.markInProgress(/* alone= */ false);
                total += sized.size.bytes;
                if (total > sized.size.slicing.bytes()
                        && SlicedMerge.isPossible(session, sized.mapping().target())) {
                    sliced.add(sized);
                }
            }
            return sliced;
        }

        private void write(SizedTable sized) throws SQLException {
            sized.table.markInProgress(/* alone= */ true);
            SlicedMerge sliced =
                    new SlicedMerge(session, warehouse.dialect(), sized.size.slicing, sized.mapping(), sized.size);
            Merge.Result result = sliced.prepare(unused -> sized.table.mergeCopies(sliced.copies()));
            sized.table.finishWith(unused -> {
                sliced.finish();
                return result;
            });
        }

        @Override
        public void end(boolean committed) {
            if (!written.isEmpty()) {
                pendingRows.end(session, warehouse, committed ? List.of() : written);
            }
        }
    }
}
