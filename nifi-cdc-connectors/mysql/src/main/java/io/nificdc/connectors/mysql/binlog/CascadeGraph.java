package io.nificdc.connectors.mysql.binlog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.ForeignKey;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.server.ServerTraits;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The foreign key cascades that lead to the followed tables, as the server has them now. They may pass through tables
 * that are not followed.
 */
final class CascadeGraph {
    private final ServerTraits traits;
    private final Map<TableId, List<Cascade>> byParent = new HashMap<>();

    /** Reads the cascades from the server. */
    CascadeGraph(MySqlServer server, ServerTraits traits, Set<TableId> followed, long version) {
        this.traits = traits;
        if (!followed.isEmpty()) {
            server.call(session -> queryServer(session, followed, version))
                    .forEach(cascade -> byParent.computeIfAbsent(
                                    traits.inLog(cascade.parent()), unused -> new ArrayList<>())
                            .add(cascade));
        }
    }

    List<Cascade> from(TableId parent) {
        return byParent.isEmpty() ? List.of() : byParent.getOrDefault(traits.inLog(parent), List.of());
    }

    Stream<Cascade> all() {
        return byParent.values().stream().flatMap(List::stream);
    }

    /** Returns the further cascades that these cascades may trigger, at any depth. */
    Set<Cascade> after(Collection<Cascade> first) {
        Set<Cascade> further = new LinkedHashSet<>();
        for (Deque<Cascade> causes = new ArrayDeque<>(first); !causes.isEmpty(); ) {
            Cascade cause = causes.remove();
            for (Cascade next : from(cause.child())) {
                boolean acts = cause.effect() == Cascade.Effect.DELETE
                        ? next.trigger() == Cascade.Trigger.DELETE
                        : next.trigger() == Cascade.Trigger.UPDATE
                                && !Collections.disjoint(cause.columns(), next.parentColumns());
                if (acts && further.add(next)) {
                    causes.add(next);
                }
            }
        }
        return further;
    }

    /** Returns the child tables of these cascades, and of the cascades that they trigger. */
    Set<TableId> reachedBy(Collection<Cascade> first) {
        return Stream.concat(first.stream(), after(first).stream())
                .map(Cascade::child)
                .collect(toSet());
    }

    private List<Cascade> queryServer(Session session, Set<TableId> followed, long version) throws SQLException {
        List<Cascade> found = new ArrayList<>();
        if (ForeignKey.areLogged(session)) {
            return found;
        }
        Set<TableId> children = new HashSet<>(session.query(
                "SELECT DISTINCT TABLE_SCHEMA, TABLE_NAME FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL",
                row -> traits.inLog(new TableId(row.getString(1), row.getString(2)))));
        // A foreign key may spell its parent in another letter case than the list of tables does.
        Map<TableId, TableId> seen = new HashMap<>();
        followed.forEach(table -> seen.put(traits.inLog(table), table));
        Map<TableId, List<ForeignKeyColumn>> columns = new HashMap<>();
        for (Deque<TableId> pending = new ArrayDeque<>(followed); !pending.isEmpty(); ) {
            TableId table = pending.remove();
            if (!traits.mariaDb() && !children.contains(traits.inLog(table))) {
                continue;
            }
            for (ForeignKey key : ForeignKey.ifVisible(session, table).orElse(List.of())) {
                if (seen.putIfAbsent(traits.inLog(key.parent()), key.parent()) == null) {
                    pending.add(key.parent());
                }
                TableId parent = requireNonNull(seen.get(traits.inLog(key.parent())));
                for (TableId side : List.of(table, parent)) {
                    if (!columns.containsKey(side)) {
                        columns.put(side, ForeignKeyColumn.of(session, side));
                    }
                }
                for (Cascade.Trigger trigger : Cascade.Trigger.values()) {
                    cascade(key, parent, trigger, columns, version).ifPresent(found::add);
                }
            }
        }
        return found;
    }

    private static Optional<Cascade> cascade(
            ForeignKey key,
            TableId parent,
            Cascade.Trigger trigger,
            Map<TableId, List<ForeignKeyColumn>> known,
            long version) {
        Cascade.Effect effect = trigger == Cascade.Trigger.DELETE ? key.onDelete() : key.onUpdate();
        if (effect == null) {
            return Optional.empty();
        }
        List<String> columns = new ArrayList<>();
        List<String> parentColumns = new ArrayList<>();
        List<Cascade.Match> matches = new ArrayList<>();
        for (int place = 0; place < key.columns().size(); place++) {
            ForeignKeyColumn own = find(known.get(key.child()), key.columns().get(place));
            ForeignKeyColumn referenced =
                    find(known.get(parent), key.parentColumns().get(place));
            columns.add(own == null ? key.columns().get(place) : own.name());
            parentColumns.add(referenced == null ? key.parentColumns().get(place) : referenced.name());
            matches.add(own == null ? Cascade.Match.NONE : own.match(referenced, effect));
        }
        return Optional.of(new Cascade(parent, parentColumns, key.child(), columns, matches, trigger, effect, version));
    }

    private static @Nullable ForeignKeyColumn find(@Nullable List<ForeignKeyColumn> columns, String name) {
        return requireNonNull(columns).stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(null);
    }
}
