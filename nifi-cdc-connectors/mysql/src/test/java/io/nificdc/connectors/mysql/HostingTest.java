package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.health.CheckResult;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The variables are those that each service documents. None of them has been run. */
class HostingTest {
    @Test
    void eachServiceIsToldInItsOwnTermsHowToChangeASetting() {
        Map<Map<String, String>, String> remedies = Map.of(
                Map.of("basedir", "/usr/", "version", "8.4.2"), "Run: SET PERSIST binlog_row_metadata = 'FULL'",
                Map.of("basedir", "/rdsdbbin/mysql-8.0.36.R2/"), "to FULL in the DB parameter group",
                Map.of("basedir", "/rdsdbbin/oscar-8.0/", "aurora_version", "3.05.2", "innodb_read_only", "OFF"),
                        "to FULL in the DB cluster parameter group",
                Map.of("version", "8.0.31-google"), "database flag binlog_row_metadata to full");
        remedies.forEach(
                (variables, remedy) -> assertThat(Hosting.of(variables).howToSet("binlog_row_metadata", "FULL", false))
                        .contains(remedy));
    }

    @Test
    void aRetentionOfZeroIsForEverExceptOnAzure() {
        assertThat(BinlogRetention.ofSeconds(0, Hosting.OWN, false).check().passed())
                .isTrue();
        for (Map<String, String> azure : List.of(
                Map.of("version", "8.0.37-azure"),
                Map.of("version", "8.0.21", "aad_auth_only", "OFF"),
                Map.of("version", "8.0.21", "host", "Shop.MySQL.database.Azure.com"))) {
            CheckResult check =
                    BinlogRetention.ofSeconds(0, Hosting.of(azure), false).check();
            assertThat(check.passed()).isFalse();
            assertThat(check.explanation()).contains("server parameter binlog_expire_logs_seconds to 604800");
            assertThat(BinlogRetention.ofSeconds(604_800, Hosting.of(azure), false)
                            .check()
                            .passed())
                    .isTrue();
        }
    }

    @Test
    void anAuroraReaderIsSentToTheClusterEndpoint() {
        assertThat(Hosting.of(Map.of("aurora_version", "3.05.2", "innodb_read_only", "ON"))
                        .whyNoLog())
                .contains("Aurora reader", "cluster endpoint");
    }
}
