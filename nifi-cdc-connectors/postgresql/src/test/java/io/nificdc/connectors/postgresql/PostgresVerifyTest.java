package io.nificdc.connectors.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.source.Source;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.postgresql.server.PostgresLogin;
import io.nificdc.servers.postgresql.LocalPostgres;
import io.nificdc.testkit.source.Certificates;
import io.nificdc.testkit.source.SharedPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresVerifyTest extends PostgresTestBase {
    /** Runs what Verify says, until it has no more to say. */
    private List<String> mend() throws SQLException {
        List<String> advice = new ArrayList<>();
        for (List<String> faults = pipeline.verify(); !faults.isEmpty(); faults = pipeline.verify()) {
            assertThat(advice).doesNotContain(faults.getFirst());
            assertThat(faults.getFirst()).containsIgnoringCase("run: ");
            advice.add(faults.getFirst());
            pipeline.execute(
                    faults.getFirst().replaceFirst("(?s).*[Rr]un: ", "").replaceFirst(" or on RDS.*", ""));
        }
        return advice;
    }

    @Test
    void eachFaultComesWithTheStatementThatMendsIt() throws Exception {
        String role = "Role of " + pipeline.database;
        pipeline.execute(
                "CREATE ROLE " + Quotes.name(role) + " LOGIN PASSWORD '" + pipeline.postgres.password() + "'",
                "CREATE TABLE keyless (v int); INSERT INTO keyless VALUES (1)",
                "CREATE UNLOGGED TABLE unlogged (id int PRIMARY KEY)",
                "CREATE TABLE secured (id int PRIMARY KEY); INSERT INTO secured VALUES (1); ALTER TABLE secured ENABLE ROW LEVEL SECURITY",
                "CREATE TABLE parted (id int) PARTITION BY HASH (id); CREATE TABLE part PARTITION OF parted (PRIMARY KEY (id)) FOR VALUES WITH (MODULUS 1, REMAINDER 0)");
        pipeline.login = new PostgresLogin(pipeline.postgres.url(), role, pipeline.postgres.password(), "");
        pipeline.publication = role;
        assertThat(String.join("\n", mend()))
                .contains(
                        "REPLICATION;",
                        "CREATE PUBLICATION",
                        "REPLICA IDENTITY FULL; ALTER PUBLICATION",
                        "SET LOGGED",
                        "GRANT SELECT",
                        "BYPASSRLS",
                        "its partitions are not all");
        pipeline.assertCopied();
        pipeline.execute("UPDATE keyless SET v = 2");
        pipeline.assertCopied();
    }

    @Test
    void aPublicationThatLeavesAnythingOutIsRefused() throws Exception {
        pipeline.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v int); CREATE TABLE u (LIKE t INCLUDING ALL); CREATE TABLE keyless (v int)");
        pipeline.publish("FOR TABLE t WHERE (id > 0), u (id), keyless WITH (publish = 'insert')");
        assertThat(mend()).hasSize(4).anyMatch(advice -> advice.contains("its updates and deletes fail"));
    }

    @Test
    void fullIsNotAdvisedWhereItWouldMakeUpdatesFail() throws Exception {
        pipeline.execute("CREATE TABLE t (v int, g int GENERATED ALWAYS AS (v + 1) STORED)");
        pipeline.publish("");
        assertThat(pipeline.verify())
                .singleElement()
                .asString()
                .contains("Give it a primary key")
                .doesNotContain("ALTER");
    }

    @Test
    void whatCannotBeCopiedSaysWhy() throws Exception {
        pipeline.execute(
                "CREATE VIEW v AS SELECT 1; CREATE TABLE t (id int) PARTITION BY HASH (id); CREATE TABLE p PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0)");
        pipeline.regex = "";
        pipeline.names = pipeline.table("v") + "," + pipeline.table("p");
        assertThat(String.join("\n", pipeline.verify())).contains("is a view", "List the partitioned table");
    }

    @Test
    void aSlotOfAnotherKindIsRefused() throws Exception {
        pipeline.slot = " Physical ";
        pipeline.execute("SELECT pg_create_physical_replication_slot('physical')");
        assertThat(pipeline.verify()).singleElement().asString().contains("not a pgoutput slot");
    }

    private static List<String> faults(LocalPostgres postgres, String options, String password) {
        try (Source source = new PostgresSource(
                new PostgresLogin(
                        postgres.url().replace("sslmode=disable", options),
                        LocalPostgres.USER,
                        password,
                        Certificates.KEY_STORE_PASSWORD),
                LocalPostgres.PUBLICATION,
                "")) {
            return source.check().stream()
                    .filter(check -> !check.passed())
                    .map(CheckResult::explanation)
                    .toList();
        }
    }

    @Test
    void tlsIsVerifiedAndWalLevelIsChecked() throws Exception {
        Path keys = Certificates.make(folder.resolve("keys")).folder();
        assertThat(faults(pipeline.postgres, "", pipeline.postgres.password()))
                .singleElement()
                .asString()
                .contains("sslmode=disable");
        try (LocalPostgres postgres = new LocalPostgres(
                SharedPostgres.newFolder(),
                LocalPostgres.PACKAGE,
                "wal_level = replica",
                "ssl = on",
                "ssl_cert_file = '" + keys.resolve("server.pem") + "'",
                "ssl_key_file = '" + keys.resolve("server.key") + "'",
                "ssl_ca_file = '" + keys.resolve("ca.pem") + "'")) {
            String trusted = "sslrootcert=" + keys.resolve("ca.pem");
            for (String untrusted : List.of("", "sslrootcert=" + keys.resolve("foreign-ca.pem"))) {
                assertThat(faults(postgres, untrusted, postgres.password()))
                        .singleElement()
                        .asString()
                        .contains("sslrootcert");
            }
            assertThat(faults(postgres, trusted, "planted"))
                    .singleElement()
                    .asString()
                    .contains("password authentication failed")
                    .doesNotContain("planted");
            assertThat(faults(postgres, trusted, postgres.password()))
                    .singleElement()
                    .asString()
                    .contains("SET wal_level = logical");
            postgres.execute("ALTER SYSTEM SET wal_level = logical");
            Files.writeString(
                    postgres.process.data.resolve("pg_hba.conf"),
                    "hostssl all cdc 127.0.0.1/32 cert\nhost all postgres 127.0.0.1/32 md5\n");
            postgres.process.close();
            postgres.process.start();
            assertThat(faults(postgres, trusted, "")).isNotEmpty();
            new Certificates(keys)
                    .openSsl(
                            Certificates.KEY_STORE_PASSWORD,
                            "pkcs12 -export -name user -in client.pem -inkey client.key -out user.p12 -passout env:SECRET");
            try (PostgresPipeline own = new PostgresPipeline(folder, postgres)) {
                own.login = new PostgresLogin(
                        postgres.url().replace("sslmode=disable", trusted + "&sslkey=" + keys.resolve("user.p12")),
                        LocalPostgres.USER,
                        "",
                        Certificates.KEY_STORE_PASSWORD);
                own.execute("CREATE TABLE t (id int PRIMARY KEY)");
                own.assertCopied();
                own.execute("INSERT INTO t SELECT generate_series(1, 10000)");
                own.assertCopied();
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    postgresql://cdc:planted@127.0.0.1/shop            | holds a login
    jdbc:postgresql://127.0.0.1/shop?Password=planted  | holds a login
    jdbc:postgresql://127.0.0.1/shop?sslpassword=planted | holds a login
    jdbc:postgresql://127.0.0.1:5432                   | one host and a database
    jdbc:postgresql://127.0.0.1:1,127.0.0.1:2/shop     | one host and a database
    jdbc:mysql://127.0.0.1/shop                        | one host and a database
    """)
    void aUrlThatCannotWorkIsExplained(String url, String explanation) {
        assertThatThrownBy(() -> new PostgresLogin(url, "", "", ""))
                .hasMessageContaining(explanation)
                .hasMessageNotContaining("planted");
        assertThat(new PostgresLogin(" Postgres://127.0.0.1/shop\n", "", "", "").uri())
                .isEqualTo("postgresql://127.0.0.1:5432/shop");
    }

    /** Only the setting that RDS is known by is imitated. */
    @Test
    void onRdsItsOwnGrantIsNamed() throws Exception {
        String role = "rds_" + pipeline.database;
        pipeline.execute(
                "CREATE ROLE " + role + " LOGIN PASSWORD '" + pipeline.postgres.password() + "'",
                "ALTER ROLE " + role + " SET rds.logical_replication = 1");
        pipeline.login = new PostgresLogin(pipeline.postgres.url(), role, pipeline.postgres.password(), "");
        assertThat(pipeline.verify()).anyMatch(fault -> fault.contains("GRANT rds_replication TO"));
    }
}
