package io.nificdc.sandbox.cli;

import io.nificdc.connectors.mysql.MySqlSource;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.core.model.Check;
import io.nificdc.core.source.Source;
import io.nificdc.core.source.TableSelection;
import io.nificdc.processors.SetTablesForReplication;
import io.nificdc.sandbox.flow.FlowDescription;
import io.nificdc.sandbox.nifi.DeployedFlow;
import io.nificdc.sandbox.nifi.LocalNiFi;
import io.nificdc.services.DuckDbDestinationService;
import io.nificdc.services.MySqlSourceService;
import java.io.Console;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        sortOptions = false,
        description = {
            "Replicates your own MySQL into a DuckDB file. Run it again to go on where it stopped.",
            "The password comes from the environment variable MYSQL_PWD, or else from a prompt."
        })
final class RunCommand implements Callable<Integer> {
    private static final String LOCK_FILE = "cdc-run.lock";

    @Option(
            names = "--url",
            required = true,
            description = "Such as jdbc:mysql://host:3306. For a self-signed certificate, add ?sslMode=trust")
    private String url;

    @Option(names = "--user", required = true, description = "Needs SELECT, REPLICATION SLAVE and REPLICATION CLIENT.")
    private String user;

    @Option(names = "--tables", description = "Such as shop.orders,shop.customers")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--regex", description = "Also all tables, present or future, that match, such as 'shop\\..*'")
    private String regex = "";

    @Option(names = "--file", description = "The DuckDB file. By default, ${DEFAULT-VALUE}.")
    private Path file = Path.of("copy.duckdb");

    @Option(
            names = {"-p", "--parameter"},
            paramLabel = "NAME=VALUE",
            description = "Any other parameter of the flow, such as -p 'Fetch Size=500'")
    private Map<String, String> otherParameters = new LinkedHashMap<>();

    @Option(names = "--folder", description = "Where NiFi keeps the position. By default, <file>.nifi")
    private @Nullable Path folder;

    @Mixin
    private Watching watching;

    @Override
    public Integer call() throws Exception {
        Map<String, String> parameters = parameters();
        TableSelection selection = TableSelection.parse(
                parameters.get(SetTablesForReplication.TABLE_NAMES.getName()),
                parameters.get(SetTablesForReplication.TABLE_REGEX.getName()));
        if (selection.isEmpty()) {
            throw new IllegalArgumentException("Name the tables with --tables, --regex or both.");
        }
        String password = password();
        parameters.put(MySqlSourceService.PASSWORD.getName(), password);
        try (Source source = new MySqlSource(new MySqlLogin(url, user, password))) {
            Check.requireAll(source.check());
            selection.checkTables(source).stream()
                    .filter(check -> !check.passed())
                    .forEach(check -> System.out.println("! " + check.step() + ": " + check.explanation()));
            Path home = claimFolder();
            try (FileChannel lock =
                    FileChannel.open(home.resolve(LOCK_FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                if (lock.tryLock() == null) {
                    throw new IllegalStateException("Another ./cdc run is using " + home + ". Stop that one first.");
                }
                watching.catchInterrupts(() -> {});
                try (LocalNiFi nifi = watching.launchNiFi(home)) {
                    DeployedFlow flow = watching.replicate(nifi, parameters, source);
                    System.out.println("\nStopping. The same command goes on from here.");
                    flow.stop();
                }
            }
        }
        return 0;
    }

    private Map<String, String> parameters() {
        Map<String, String> parameters = new HashMap<>(Map.of(
                SetTablesForReplication.TABLE_NAMES.getName(),
                String.join(",", tables),
                SetTablesForReplication.TABLE_REGEX.getName(),
                regex));
        Map<String, String> fromOptions = Map.of(
                MySqlSourceService.URL.getName(), url,
                MySqlSourceService.USERNAME.getName(), user,
                DuckDbDestinationService.FILE.getName(),
                        file.toAbsolutePath().normalize().toString());
        List<String> others = FlowDescription.MYSQL_TO_DUCKDB.parameters().stream()
                .filter(parameter -> !parameter.isSensitive() && !fromOptions.containsKey(parameter.getName()))
                .map(PropertyDescriptor::getName)
                .toList();
        otherParameters.forEach((typed, value) -> parameters.put(
                others.stream()
                        .filter(typed.strip()::equalsIgnoreCase)
                        .findAny()
                        .orElseThrow(() -> new IllegalArgumentException("-p cannot set '" + typed + "'. It takes: "
                                + String.join(", ", others) + ". For the rest, see ./cdc run --help")),
                value));
        parameters.putAll(fromOptions);
        return parameters;
    }

    @SuppressWarnings("SystemConsoleNull") // It is null on Java 21 and 25 where there is no terminal.
    private String password() {
        String password = System.getenv("MYSQL_PWD");
        if (password != null) {
            return password;
        }
        Console console = System.console();
        char[] typed = console == null ? null : console.readPassword("MySQL password for %s: ", user);
        if (typed == null) {
            throw new IllegalArgumentException("There is no terminal to ask for the password. Set MYSQL_PWD.");
        }
        return new String(typed);
    }

    /** NiFi's set-up replaces files in its folder, so one that holds anything else is refused. */
    private Path claimFolder() throws IOException {
        if (Files.isDirectory(file)) {
            throw new IllegalArgumentException(file + " is a folder. Give --file the name of a file.");
        }
        Files.createDirectories(file.toAbsolutePath().getParent());
        Path home = folder == null ? Path.of(file + ".nifi") : folder;
        try (Stream<Path> entries = Files.list(Files.createDirectories(home))) {
            if (entries.findAny().isPresent() && Files.notExists(home.resolve(LOCK_FILE))) {
                throw new IllegalArgumentException(home + " holds other files. Give --folder a new or empty folder.");
            }
        }
        return LocalNiFi.makePrivate(home);
    }
}
