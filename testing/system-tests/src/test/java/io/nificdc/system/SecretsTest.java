package io.nificdc.system;

import static io.nificdc.system.Canvas.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nificdc.api.model.TableId;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.nifi.SnowflakeCopy;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.source.Certificates;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plants right and wrong secrets in a real NiFi, provokes errors with them, and searches all that NiFi shows or keeps. */
@Tag("long")
class SecretsTest {
    private static final String IN_URL = "planted-in-url";
    private static final String WRONG = "planted-wrong-password";
    private static final String KEY_PASSWORD = "planted-key-password";
    private static final TableId TABLE = new TableId("shop", "findable");

    @TempDir
    Path folder;

    private final StringBuilder shown = new StringBuilder();
    private Canvas canvas;

    @Test
    void noneIsInALogAStateABulletinAnAttributeOrAProvenanceEvent() throws Exception {
        Certificates certificates = Certificates.make(folder);
        try (LocalMySql mysql = certificates.startServer();
                StandIn standIn = new StandIn(folder);
                Canvas opened = new Canvas(folder, new SnowflakeCopy(standIn.parameters()))) {
            canvas = opened;
            mysql.execute("CREATE DATABASE shop; CREATE TABLE " + TABLE + " (id INT PRIMARY KEY); INSERT INTO " + TABLE
                    + " VALUES (1)");
            String url = certificates.url("127.0.0.1", mysql, "serverSslCert=$/ca.pem&keyStore=$/client.p12");
            String plainKey = standIn.parameters().get("Snowflake Private Key");
            Files.write(folder.resolve("key.der"), Base64.getDecoder().decode(plainKey));
            certificates.openSsl(KEY_PASSWORD, "pkcs8 -topk8 -inform DER -in key.der -out key.p8 -passout env:SECRET");
            String key = Files.readString(folder.resolve("key.p8"));
            String unknownKey = Files.readString(folder.resolve("stranger.key"));

            set(Map.of(
                    "MySQL Connection URL",
                    url + "&password=" + IN_URL,
                    "Snowflake Private Key",
                    key,
                    "Snowflake Private Key Password",
                    WRONG,
                    "Included Table Names",
                    TABLE.toString()));
            awaitShown(
                    "holds a login or a password",
                    () -> canvas.flow.service("MySQL Source").at("/component/validationErrors"));
            awaitShown(
                    "does not open the key",
                    () -> canvas.flow.service("Snowflake Destination").at("/component/validationErrors"));

            set(Map.of(
                    "MySQL Connection URL",
                    url,
                    "MySQL Password",
                    mysql.password(),
                    "MySQL Key Store Password",
                    WRONG,
                    "Snowflake Private Key",
                    unknownKey,
                    "Snowflake Private Key Password",
                    KEY_PASSWORD));

            canvas.flow.start();
            awaitBulletin("MySQL Key Store Password does not open");
            set(Map.of("MySQL Password", WRONG, "MySQL Key Store Password", Certificates.KEY_STORE_PASSWORD));
            awaitBulletin("Access denied");
            set(Map.of("MySQL Password", mysql.password()));
            awaitBulletin("JWT token is invalid");
            set(Map.of("Snowflake Private Key", key));
            eventually().until(() -> canvas.flow.isCurrent(List.of(TABLE), mysql.logEnd()));
            mysql.execute("INSERT INTO " + TABLE + " VALUES (2)");
            eventually().until(() -> canvas.flow.isCurrent(List.of(TABLE), mysql.logEnd()));

            awaitShown(TABLE.toString(), canvas.flow::tableStates);
            awaitShown(TABLE.toString(), canvas.flow::state);
            awaitShown(
                    "binlog.position.dml",
                    () -> canvas.flow.viewState(canvas.description().reader()));
            awaitShown("merged.position", () -> canvas.flow.viewState(FlowDescription.MERGE_JOURNAL));
            awaitShown("cdc.batch.id", this::provenanceWithAttributes);
            shown.append(canvas.flow.bulletinsAfter(-1));
            for (String place : List.of("logs", "state", "flowfile_repository", "provenance_repository")) {
                awaitShown(TABLE.name(), () -> {
                    // A repository forgets finished FlowFiles at its next checkpoint, so new ones must keep coming.
                    mysql.execute("UPDATE " + TABLE + " SET id = id + 2");
                    return contentOf(canvas.home.resolve(place));
                });
            }

            List<String> secrets = List.of(
                    mysql.password(),
                    WRONG,
                    IN_URL,
                    Certificates.KEY_STORE_PASSWORD,
                    KEY_PASSWORD,
                    plainKey.substring(1000, 1040),
                    key.lines().toList().get(15),
                    unknownKey.lines().toList().get(15));
            assertThat(secrets).filteredOn(secret -> shown.indexOf(secret) >= 0).isEmpty();
        }
    }

    private void set(Map<String, String> parameters) {
        canvas.flow.setParameters(parameters);
    }

    private void awaitBulletin(String words) {
        awaitShown(words, () -> canvas.flow.bulletinsAfter(-1));
    }

    /** The words prove that the place has been read. All that it shows on the way is searched too. */
    private void awaitShown(String words, Callable<Object> place) {
        eventually().pollInSameThread().until(() -> {
            String text = place.call().toString();
            shown.append(text);
            return text.contains(words);
        });
    }

    private JsonNode provenanceWithAttributes() {
        String query = "provenance/"
                + canvas.api
                        .send("POST", "provenance", Map.of("provenance", Map.of("request", Map.of("maxResults", 1000))))
                        .at("/provenance/id")
                        .asText();
        eventually()
                .until(() -> canvas.api.get(query).at("/provenance/finished").asBoolean());
        JsonNode events = canvas.api.get(query);
        canvas.api.send("DELETE", query, null);
        return events;
    }

    private static String contentOf(Path place) throws IOException {
        StringBuilder content = new StringBuilder();
        for (File file : FileUtils.listFiles(place.toFile(), null, true)) {
            content.append(Files.readString(file.toPath(), ISO_8859_1));
        }
        return content.toString();
    }
}
