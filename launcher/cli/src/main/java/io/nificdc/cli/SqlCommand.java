package io.nificdc.cli;

import io.nificdc.cli.config.ConfigFile;
import io.nificdc.cli.view.TextTable;
import io.nificdc.connectors.duckdb.DuckDbAccess;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Queries the DuckDB copy in this folder, also while it replicates.")
final class SqlCommand implements Callable<Integer> {
    /** Columns are aligned over this many rows at a time, so that a large result needs little memory. */
    private static final int PAGE_ROWS = 10_000;

    @Parameters(paramLabel = "SQL", description = "Such as \"SELECT * FROM shop.orders WHERE NOT _SNOWFLAKE_DELETED\"")
    private String sql;

    @Mixin
    private FolderOptions options;

    @Option(names = "--write", description = "Allow statements that change the file.")
    private boolean write;

    @Override
    public Integer call() throws Exception {
        Path chosen = file();
        if (!Files.isRegularFile(chosen)) {
            throw new IllegalArgumentException("There is no file " + chosen + ". Name the DuckDB file with --file.");
        }
        try (Connection connection = DuckDbAccess.borrow(chosen, !write, DuckDbAccess.PATIENCE);
                Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                print(statement.getResultSet());
            }
        }
        return 0;
    }

    /**
     * Chooses the DuckDB file, and prints its path unless that is plain from the command line or the working
     * directory.
     */
    private Path file() throws IOException {
        if (options.file != null) {
            return options.file;
        }
        if (options.folder != null) {
            RunFolder folder = options.runFolder();
            Path stored = folder.storedFlow(null, null)
                    .flatMap(folder::duckDbFileOf)
                    .orElseThrow(() -> new IllegalArgumentException(
                            "No ./cdc run into DuckDB has used " + folder.path() + ", and sql queries only DuckDB."));
            System.err.println("This is the copy in " + stored);
            return stored;
        }
        Optional<ConfigFile> config = options.config.find();
        if (config.isPresent()) {
            return config.get()
                    .duckDbFile()
                    .orElseThrow(() -> new IllegalArgumentException(
                            config.get().path() + " replicates into Snowflake, and sql queries only DuckDB."));
        }
        if (Files.exists(RunFolder.DEFAULT_FILE)) {
            return RunFolder.DEFAULT_FILE;
        }
        Optional<Path> demo = RunFolder.allHere().isEmpty() ? LastDemo.file() : Optional.empty();
        demo.ifPresent(file -> System.err.println("This is the copy that ./cdc demo made, in " + file));
        return demo.orElse(RunFolder.DEFAULT_FILE);
    }

    private static void print(ResultSet result) throws SQLException {
        int columns = result.getMetaData().getColumnCount();
        List<List<String>> page = new ArrayList<>(List.of(new ArrayList<>()));
        for (int column = 1; column <= columns; column++) {
            page.getFirst().add(result.getMetaData().getColumnLabel(column));
        }
        while (result.next()) {
            if (page.size() == PAGE_ROWS) {
                TextTable.align(page).forEach(System.out::println);
                page.clear();
            }
            page.add(new ArrayList<>());
            for (int column = 1; column <= columns; column++) {
                page.getLast().add(text(result.getObject(column)));
            }
        }
        TextTable.align(page).forEach(System.out::println);
    }

    private static String text(@Nullable Object value) throws SQLException {
        return switch (value) {
            case null -> "NULL";
            case Blob blob -> "0x" + HexFormat.of().formatHex(blob.getBytes(1, (int) blob.length()));
            case BigDecimal number -> number.toPlainString();
            default -> value.toString();
        };
    }
}
