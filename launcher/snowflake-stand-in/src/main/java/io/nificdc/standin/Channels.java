package io.nificdc.standin;

import io.nificdc.api.model.TableId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The channels of one streaming service. A channel disappears with its table. This class is thread-safe. */
final class Channels {
    private static final int MAX_PER_TABLE = 2000;

    private final Database database;
    private final Map<Table, Map<String, Channel>> byTable = new ConcurrentHashMap<>();

    Channels(Database database) {
        this.database = database;
    }

    /** Returns the channel, which is created if it does not exist. */
    Channel get(List<String> table, String name) {
        byTable.keySet().retainAll(Set.copyOf(database.tables.values()));
        Table found = database.table(table);
        Map<String, Channel> channels = byTable.computeIfAbsent(found, unused -> new ConcurrentHashMap<>());
        if (channels.size() >= MAX_PER_TABLE) {
            throw SnowflakeError.invalid("the table has too many channels");
        }
        return channels.computeIfAbsent(name.toUpperCase(Locale.ROOT), unused -> new Channel(found, database.settings));
    }

    Optional<Channel> find(TableId table, String name) {
        return Optional.ofNullable(database.tables.get(table)).map(byTable::get).map(channels -> channels.get(name));
    }

    void forEach(Consumer<Channel> action) {
        byTable.values().forEach(channels -> channels.values().forEach(action));
    }

    void drop(Table table, String name) {
        byTable.getOrDefault(table, new HashMap<>()).remove(name);
    }

    int count() {
        return byTable.values().stream().mapToInt(Map::size).sum();
    }
}
