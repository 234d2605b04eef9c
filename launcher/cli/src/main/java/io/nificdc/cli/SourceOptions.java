package io.nificdc.cli;

import io.nificdc.flows.FlowSource;
import io.nificdc.flows.KafkaFlowSource;
import io.nificdc.flows.SourceKind;
import io.nificdc.services.KafkaSourceService;
import io.nificdc.services.MongoDbSourceService;
import io.nificdc.services.MySqlSourceService;
import io.nificdc.services.PostgreSqlSourceService;
import java.io.Console;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.PropertyDescriptor;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options of {@code ./cdc run} that name the source server and its login. Passwords come from the environment or a
 * prompt, since anybody can read a command line.
 */
final class SourceOptions {
    /**
     * The properties that hold the login of one kind of source. Other secrets are keyed by their environment
     * variables.
     */
    private record LoginProperties(
            PropertyDescriptor url,
            PropertyDescriptor user,
            PropertyDescriptor password,
            String passwordVariable,
            Map<String, PropertyDescriptor> otherSecrets) {}

    @Option(
            names = {"--url", "--uri"},
            description =
                    "Such as jdbc:mysql://host:3306, mongodb://host:27017, jdbc:postgresql://host:5432/shop or kafka://host:9092. For MySQL's self-signed certificate, add ?sslMode=trust")
    private @Nullable String url;

    @Option(
            names = "--user",
            description =
                    "In MySQL it needs SELECT, REPLICATION SLAVE and REPLICATION CLIENT. In MongoDB it needs the role read, if the server wants a login. In PostgreSQL it needs REPLICATION and SELECT. In Kafka it is the SASL login.")
    private @Nullable String user;

    @Option(names = "--publication", description = "For PostgreSQL: the publication that has the tables.")
    private @Nullable String publication;

    /** Returns the kind of source that the URL names, or null if the command line has no URL. */
    @Nullable
    FlowSource flowSource() {
        if (url == null) {
            return null;
        }
        if (url.isBlank()) {
            throw new IllegalArgumentException(
                    "--url is empty. Name the source, or leave it out to keep the stored one.");
        }
        if (url.matches("(?is)\\W*kafka://.*")) {
            return KafkaFlowSource.KAFKA;
        }
        return url.matches("(?is)\\W*mongodb.*")
                ? SourceKind.MONGODB
                : url.matches("(?is)\\W*(jdbc:)?postgres.*") ? SourceKind.POSTGRESQL : SourceKind.MYSQL;
    }

    private static LoginProperties loginProperties(FlowSource flowSource) {
        if (!(flowSource instanceof SourceKind kind)) {
            return new LoginProperties(
                    KafkaSourceService.SERVERS,
                    KafkaSourceService.USERNAME,
                    KafkaSourceService.PASSWORD,
                    "KAFKA_PASSWORD",
                    Map.of(
                            "KAFKA_KEY_STORE_PASSWORD", KafkaSourceService.KEY_STORE_PASSWORD,
                            "KAFKA_SECRET_PROPERTIES", KafkaSourceService.SECRET_PROPERTIES,
                            "SCHEMA_REGISTRY_PASSWORD", KafkaSourceService.REGISTRY_PASSWORD));
        }
        return switch (kind) {
            case MYSQL ->
                new LoginProperties(
                        MySqlSourceService.URL,
                        MySqlSourceService.USERNAME,
                        MySqlSourceService.PASSWORD,
                        "MYSQL_PWD",
                        Map.of("MYSQL_KEY_STORE_PASSWORD", MySqlSourceService.KEY_STORE_PASSWORD));
            case MONGODB ->
                new LoginProperties(
                        MongoDbSourceService.URI,
                        MongoDbSourceService.USERNAME,
                        MongoDbSourceService.PASSWORD,
                        "MONGODB_PASSWORD",
                        Map.of("MONGODB_KEY_FILE_PASSWORD", MongoDbSourceService.KEY_FILE_PASSWORD));
            case POSTGRESQL ->
                new LoginProperties(
                        PostgreSqlSourceService.URL,
                        PostgreSqlSourceService.USERNAME,
                        PostgreSqlSourceService.PASSWORD,
                        "PGPASSWORD",
                        Map.of("POSTGRESQL_KEY_PASSWORD", PostgreSqlSourceService.KEY_PASSWORD));
        };
    }

    /** Returns the parameters that these options set, and that -p therefore refuses. */
    static Set<PropertyDescriptor> parameters(FlowSource flowSource) {
        return Set.of(
                loginProperties(flowSource).url, loginProperties(flowSource).user, PostgreSqlSourceService.PUBLICATION);
    }

    void addTo(GivenParameters given, FlowSource flowSource) {
        if (url != null) {
            given.put(loginProperties(flowSource).url, url);
        }
        if (user != null) {
            given.put(loginProperties(flowSource).user, user);
        }
        if (publication != null && flowSource == SourceKind.POSTGRESQL) {
            given.put(PostgreSqlSourceService.PUBLICATION, publication);
        } else if (StringUtils.isNotBlank(publication)) {
            throw new IllegalArgumentException("--publication is for PostgreSQL alone.");
        }
    }

    /** Throws if neither this command line nor an earlier one has given what the source needs. */
    static void requireComplete(FlowSource flowSource, Map<String, String> parameters) {
        LoginProperties loginProperties = loginProperties(flowSource);
        if (!parameters.containsKey(loginProperties.url.getName())) {
            throw new IllegalArgumentException("Name the source with --url.");
        }
        if (loginProperties.user.isRequired() && !parameters.containsKey(loginProperties.user.getName())) {
            throw new IllegalArgumentException("Name the " + flowSource.title() + " user with --user.");
        }
        if (flowSource == SourceKind.POSTGRESQL
                && !parameters.containsKey(PostgreSqlSourceService.PUBLICATION.getName())) {
            throw new IllegalArgumentException(
                    "Name the publication with --publication. To make one, run: CREATE PUBLICATION cdc FOR TABLE <tables>;");
        }
    }

    static Map<String, String> secrets(FlowSource flowSource, Map<String, String> parameters) {
        LoginProperties loginProperties = loginProperties(flowSource);
        String user = parameters.get(loginProperties.user.getName());
        Map<String, String> secrets = new HashMap<>(
                Map.of(loginProperties.password.getName(), user == null ? "" : password(flowSource, user)));
        loginProperties.otherSecrets.forEach((variable, secret) ->
                secrets.put(secret.getName(), System.getenv().getOrDefault(variable, "")));
        return secrets;
    }

    @SuppressWarnings("SystemConsoleNull") // It is null on Java 21 and 25 where there is no terminal.
    private static String password(FlowSource flowSource, String user) {
        String variable = loginProperties(flowSource).passwordVariable;
        String password = System.getenv(variable);
        if (password != null) {
            return password;
        }
        Console console = System.console();
        char[] typed = console == null ? null : console.readPassword("%s password for %s: ", flowSource.title(), user);
        if (typed == null) {
            throw new IllegalArgumentException("There is no terminal to ask for the password. Set " + variable + ".");
        }
        return new String(typed);
    }
}
