package io.nificdc.testkit.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.process.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** Two CAs and what they have signed, made with OpenSSL as the manual says. */
public record Certificates(Path folder) {
    public static final String KEY_STORE_PASSWORD = "planted-key-store-password";

    /** Stands for another host without being one: Java reads it as 127.0.0.1, and asks no name server. */
    public static final String NOT_NAMED_AS_LOOPBACK = "127.1";

    /** The server's certificate names 127.0.0.1 and not localhost. The foreign CA has the same name as ours. */
    public static Certificates make(Path folder) throws IOException, InterruptedException {
        Certificates made = new Certificates(Files.createDirectories(folder).toAbsolutePath());
        made.issue("ca", "-subj /CN=ca");
        made.issue("foreign-ca", "-subj /CN=ca");
        String leaf = " -addext basicConstraints=CA:FALSE";
        made.issue("server", "-subj /CN=server -addext subjectAltName=IP:127.0.0.1 -CA ca.pem -CAkey ca.key" + leaf);
        made.issue("client", "-subj /CN=cdc -CA ca.pem -CAkey ca.key" + leaf);
        made.issue("stranger", "-subj /CN=stranger -CA ca.pem -CAkey ca.key" + leaf);
        made.issue("foreign", "-subj /CN=cdc -CA foreign-ca.pem -CAkey foreign-ca.key" + leaf);
        for (String name : List.of("client", "stranger", "foreign")) {
            made.openSsl(
                    KEY_STORE_PASSWORD,
                    "pkcs12 -export -in $.pem -inkey $.key -out $.p12 -passout env:SECRET".replace("$", name));
        }
        return made;
    }

    private void issue(String name, String options) throws IOException, InterruptedException {
        openSsl("", "req -x509 -newkey rsa:2048 -nodes -keyout $.key -out $.pem ".replace("$", name) + options);
    }

    public void openSsl(String secret, String arguments) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(
                                Stream.of(Checkout.provide("openssl=3")
                                        .resolve("bin/openssl")
                                        .toString()),
                                Stream.of(arguments.split(" ")))
                        .toList())
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().put("SECRET", secret);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    /** A server that lets the connector's user in only with the client certificate. */
    public LocalMySql startServer() throws IOException, InterruptedException, SQLException {
        LocalMySql mysql = new LocalMySql(
                folder.resolve("mysql"),
                "--ssl-ca=" + folder.resolve("ca.pem"),
                "--ssl-cert=" + folder.resolve("server.pem"),
                "--ssl-key=" + folder.resolve("server.key"));
        mysql.execute("ALTER USER " + LocalMySql.USER + " REQUIRE SUBJECT '/CN=cdc'");
        return mysql;
    }

    /** In the options, $ stands for the folder. */
    public String url(String host, LocalMySql mysql, String options) {
        return "jdbc:mysql://" + host + ":" + mysql.port() + "?" + options.replace("$", folder.toString());
    }
}
