package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.source.Source;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.binlog.BinlogLogin;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.testkit.source.Certificates;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server with a certificate of our own CA, which wants a client certificate. */
@Tag("integration")
class TlsTest {
    private static final String RIGHT = "serverSslCert=$/ca.pem&keyStore=$/client.p12";

    @TempDir
    static Path folder;

    private static Certificates certificates;
    private static LocalMySql mysql;

    @BeforeAll
    static void startServer() throws Exception {
        certificates = Certificates.make(folder);
        mysql = certificates.startServer();
    }

    @AfterAll
    static void stopServer() {
        mysql.close();
    }

    private static MySqlLogin login(String host, String options, String keyStorePassword) {
        return new MySqlLogin(
                certificates.url(host, mysql, options), LocalMySql.USER, mysql.password(), keyStorePassword);
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, '', TLSv1.3",
        "localhost, &sslMode=verify-ca, TLSv1.3",
        "127.0.0.1, &enabledSslProtocolSuites=TLSv1.2, TLSv1.2"
    })
    void bothConnectionsReplicateWithTheRightCertificates(String host, String more, String protocol, @TempDir Path own)
            throws Exception {
        try (MySqlPipeline pipeline = new MySqlPipeline(own, mysql);
                Session admin = mysql.admin()) {
            pipeline.login = login(host, RIGHT + more, Certificates.KEY_STORE_PASSWORD);
            pipeline.execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
            pipeline.assertCopied();
            pipeline.execute("INSERT INTO t VALUES (2)");
            pipeline.catchUp(pipeline.allTables());

            assertThat(admin.queryText("""
                    SELECT VARIABLE_VALUE FROM performance_schema.status_by_thread JOIN performance_schema.threads USING (THREAD_ID)
                    WHERE VARIABLE_NAME = 'Ssl_version' AND PROCESSLIST_COMMAND LIKE 'Binlog Dump%' ORDER BY THREAD_ID DESC""")).isEqualTo(protocol);
            pipeline.assertCopied();
            assertThat(pipeline.troubles).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            127.0.0.1 | serverSslCert=$/foreign-ca.pem&keyStore=$/client.p12 | No trusted CA has signed | PKIX
            127.0.0.1 | serverSslCert=$/foreign-ca.pem&keyStore=$/client.p12&sslMode=verify-ca | No trusted CA has signed | PKIX
            127.0.0.1 | keyStore=$/client.p12 | No trusted CA has signed | PKIX
            localhost | serverSslCert=$/ca.pem&keyStore=$/client.p12 | is not for the host localhost | matching localhost
            127.0.0.1 | serverSslCert=$/ca.pem | If the user needs a client certificate | Access denied
            127.0.0.1 | serverSslCert=$/ca.pem&keyStore=$/stranger.p12 | a certain SUBJECT or ISSUER | Access denied
            127.0.0.1 | serverSslCert=$/ca.pem&keyStore=$/foreign.p12 | refuse the client certificate | fatal alert,Broken pipe,Connection reset
            127.0.0.1 | serverSslCert=$/ca.pem&keyStore=$/client.pem | must be a PKCS12 or JKS file | keyStore
            127.0.0.1 | serverSslCert=$/missing.pem | must be a PEM file | Failed load
            127.0.0.1 | sslMode=disable&allowPublicKeyRetrieval=true | If the user needs a client certificate | Access denied
            """)
    void aWrongCertificateIsRefusedOnEachConnection(String host, String options, String advice, String fromBinlog)
            throws Exception {
        assertRefused(login(host, options, Certificates.KEY_STORE_PASSWORD), advice, fromBinlog.split(","));
    }

    @Test
    void aWrongOrMissingKeyStorePasswordIsNamed() throws Exception {
        assertRefused(login("127.0.0.1", RIGHT, "wrong"), "MySQL Key Store Password does not open", "keyStore");
        assertRefused(login("127.0.0.1", RIGHT, ""), "MySQL Key Store Password is not set", "Access denied");
    }

    @Test
    @Tag("long")
    void neitherConnectionFallsBackToPlainText(@TempDir Path own) throws Exception {
        try (LocalMySql plain = new LocalMySql(own, "--tls-version=")) {
            assertRefused(
                    new MySqlLogin(
                            certificates.url("127.0.0.1", plain, "sslMode=trust"), LocalMySql.USER, plain.password()),
                    "offers no TLS",
                    "offers no TLS");
        }
    }

    /** The log is asked for directly, since a reader would stop at the refusal of its SQL connection. */
    private static void assertRefused(MySqlLogin login, String advice, String... fromBinlog) throws SQLException {
        try (Source source = new MySqlSource(login);
                Session admin = mysql.admin()) {
            assertThat(source.check())
                    .singleElement()
                    .matches(check -> !check.passed())
                    .extracting(CheckResult::explanation)
                    .asString()
                    .contains(advice);
            String server = admin.queryText("SELECT @@server_uuid");
            assertThatThrownBy(() ->
                            BinlogLogin.tryLog(login, server, mysql.logEnd().split("/")[0]))
                    .isInstanceOf(IOException.class)
                    .message()
                    .containsAnyOf(fromBinlog);
        }
    }
}
