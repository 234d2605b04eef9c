package io.nificdc.sandbox.cli;

import io.nificdc.sandbox.flow.SourceKind;
import io.nificdc.services.MongoDbSourceService;
import io.nificdc.services.MySqlSourceService;
import java.io.Console;
import java.util.Map;
import org.apache.nifi.components.PropertyDescriptor;
import picocli.CommandLine.Option;

/** The user's own server and login. Passwords come from the environment or a prompt, since anybody can read a command line. */
final class SourceOptions {
    /** Where one kind of source takes each part. */
    private record Places(
            PropertyDescriptor url,
            PropertyDescriptor user,
            PropertyDescriptor password,
            String passwordVariable,
            PropertyDescriptor keyPassword,
            String keyPasswordVariable) {}

    @Option(
            names = {"--url", "--uri"},
            required = true,
            description =
                    "Such as jdbc:mysql://host:3306 or mongodb://host:27017. For MySQL's self-signed certificate, add ?sslMode=trust")
    private String url;

    @Option(
            names = "--user",
            description =
                    "In MySQL it needs SELECT, REPLICATION SLAVE and REPLICATION CLIENT. In MongoDB it needs the role read, if the server wants a login.")
    private String user = "";

    SourceKind kind() {
        return url.matches("(?is)\\W*mongodb.*") ? SourceKind.MONGODB : SourceKind.MYSQL;
    }

    private Places places() {
        return switch (kind()) {
            case MYSQL ->
                new Places(
                        MySqlSourceService.URL,
                        MySqlSourceService.USERNAME,
                        MySqlSourceService.PASSWORD,
                        "MYSQL_PWD",
                        MySqlSourceService.KEY_STORE_PASSWORD,
                        "MYSQL_KEY_STORE_PASSWORD");
            case MONGODB ->
                new Places(
                        MongoDbSourceService.URI,
                        MongoDbSourceService.USERNAME,
                        MongoDbSourceService.PASSWORD,
                        "MONGODB_PASSWORD",
                        MongoDbSourceService.KEY_FILE_PASSWORD,
                        "MONGODB_KEY_FILE_PASSWORD");
        };
    }

    Map<String, String> parameters() {
        if (user.isBlank() && places().user.isRequired()) {
            throw new IllegalArgumentException("Name the " + kind().title() + " user with --user.");
        }
        return Map.of(places().url.getName(), url, places().user.getName(), user);
    }

    Map<String, String> secrets() {
        return Map.of(
                places().password.getName(),
                user.isBlank() ? "" : password(places().passwordVariable),
                places().keyPassword.getName(),
                System.getenv().getOrDefault(places().keyPasswordVariable, ""));
    }

    @SuppressWarnings("SystemConsoleNull") // It is null on Java 21 and 25 where there is no terminal.
    private String password(String variable) {
        String password = System.getenv(variable);
        if (password != null) {
            return password;
        }
        Console console = System.console();
        char[] typed = console == null ? null : console.readPassword("%s password for %s: ", kind().title(), user);
        if (typed == null) {
            throw new IllegalArgumentException("There is no terminal to ask for the password. Set " + variable + ".");
        }
        return new String(typed);
    }
}
