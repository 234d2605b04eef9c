package io.nificdc.connectors.postgresql;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.catalog.Publication;
import io.nificdc.connectors.postgresql.catalog.TableCatalog;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import io.nificdc.connectors.postgresql.server.ServerEncoding;
import io.nificdc.connectors.postgresql.server.Slot;
import io.nificdc.connectors.postgresql.server.Slots;
import io.nificdc.connectors.postgresql.server.SynchronousStandbys;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;

/** Checks the server, the login, the publication and the slot, and says how to fix what is wrong. */
record ServerChecks(PostgresServer server, TableCatalog catalog, Slots slots) {
    private static final int OLDEST_VERSION = 12;

    List<CheckResult> required() {
        List<CheckResult> checks = new ArrayList<>();
        try (Session session = new Session(server.login().connect())) {
            checks.add(CheckResult.passed(
                    "Connection", "Logged in to " + server.login().uri() + "."));
            if (PostgresServer.version(session) < OLDEST_VERSION) {
                return List.of(CheckResult.failed("Version", "It takes PostgreSQL " + OLDEST_VERSION + " or later."));
            }
            Hosting hosting = Hosting.of(session);
            if (session.queryText("SELECT pg_is_in_recovery()").equals("t")) {
                return List.of(
                        CheckResult.failed("Primary", "The server is a standby. " + hosting.howToReachPrimary()));
            }
            checks.add(
                    session.queryText("SHOW wal_level").equals("logical")
                            ? CheckResult.passed("wal_level", "It is logical.")
                            : CheckResult.failed("wal_level", "It must be logical. " + hosting.howToDecode()));
            ServerEncoding.refusal(session).ifPresent(checks::add);
            checks.add(replication(hosting));
            SynchronousStandbys.conflict(session)
                    .ifPresent(conflict -> checks.add(CheckResult.failed("Synchronous standbys", conflict)));
            checks.add(Publication.find(session, catalog.publication(), new long[0])
                    .map(found -> found.complete()
                            ? CheckResult.passed("Publication", "It publishes every kind of change.")
                            : CheckResult.failed("Publication", found.incompleteness()))
                    .orElse(CheckResult.failed("Publication", Publication.missing(catalog.publication()))));
            Slot.find(session, slots.chosen())
                    .filter(slot -> !slot.fits())
                    .ifPresent(slot -> checks.add(CheckResult.failed("Replication slot", slot.mismatch() + ".")));
        } catch (SQLException e) {
            checks.add(CheckResult.failed("Connection", server.unavailable(e).getMessage() + advice(e)));
        }
        return checks;
    }

    private static String advice(SQLException failure) {
        return String.valueOf(failure.getMessage()).matches("(?s).*(SSL|hostnameverifier).*")
                ? " TLS is on and verified by default. Add ?sslrootcert=/path/ca.pem to the URL for your own CA, ?sslmode=require to encrypt without verifying, or ?sslmode=disable for no TLS."
                : "";
    }

    /** Tests the replication privilege by connecting, because each hosting service grants it in its own way. */
    private CheckResult replication(Hosting hosting) {
        String role = Quotes.name(server.login().user());
        try {
            server.login().connectForReplication().close();
            return CheckResult.passed("Replication", "The login may read the log.");
        } catch (SQLException e) {
            return CheckResult.failed(
                    "Replication",
                    e.getMessage()
                            + ("42501".equals(e.getSQLState()) ? " " + hosting.howToGrantReplication(role) : ""));
        }
    }

    List<CheckResult> advice(Set<TableId> tables) {
        return server.call(session -> {
            List<CheckResult> checks = new ArrayList<>();
            new TreeMap<>(catalog.describe(session, tables))
                    .forEach((id, table) -> table.identityWarning()
                            .ifPresent(warning -> checks.add(CheckResult.failed("Table " + id, warning))));
            long version = Long.parseLong(session.queryText("SHOW server_version_num"));
            if (version < 12_00_09 || (version >= 13_00_00 && version < 13_00_05)) {
                checks.add(
                        CheckResult.failed(
                                "Version",
                                "Before 12.9 and 13.5, the server crashes as it decodes a transaction that rewrites a table with large values and then deletes a row. Update it."));
            }
            Slot.all(session).stream()
                    .filter(slot -> slot.name().startsWith(Slot.PREFIX) && slot.holder() == 0)
                    .forEach(slot -> checks.add(CheckResult.passed(
                            "Replication slot " + slot.name(),
                            String.format(
                                    Locale.ROOT,
                                    "Nothing reads it now, and it holds back %,d bytes. If its connector is gone, run: SELECT pg_drop_replication_slot('%s');",
                                    slot.retainedBytes(),
                                    slot.name()))));
            return checks;
        });
    }
}
