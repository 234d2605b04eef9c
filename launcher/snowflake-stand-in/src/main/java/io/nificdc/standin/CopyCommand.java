package io.nificdc.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** Runs COPY INTO from the stage, for the only file format that the stand-in knows. */
record CopyCommand(Database database, SqlTokens sql) {
    private static final String OPTIONS =
            "FILE_FORMAT = (TYPE = CSV COMPRESSION = GZIP FIELD_OPTIONALLY_ENCLOSED_BY = '\"' ESCAPE_UNENCLOSED_FIELD = NONE"
                    + " NULL_IF = () EMPTY_FIELD_AS_NULL = TRUE BINARY_FORMAT = BASE64) ON_ERROR = ABORT_STATEMENT FORCE = TRUE PURGE = TRUE";
    private static final CSVFormat CSV =
            CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL_NON_NULL).get();

    StatementResult run() throws SQLException {
        Table table = database.table(sql.dottedName());
        List<Table.Field> fields = List.copyOf(table.fields);
        sql.expect("FROM @");
        database.requireBatchStage(sql);
        sql.expect("FILES = (");
        Path file =
                database.stage.resolve(Path.of(sql.take(SqlTokens.Kind.TEXT)).getFileName());
        sql.expect(") " + OPTIONS);
        sql.expectEnd();

        try {
            List<List<@Nullable String>> rows = read(file);
            rows.stream()
                    .flatMap(row -> Database.errorIn(fields, row).stream())
                    .findFirst()
                    .ifPresent(error -> {
                        throw SnowflakeError.badData(error);
                    });
            database.insert(table, fields, rows);
            Files.delete(file);
            return StatementResult.count(StatementResult.COPY, "rows_loaded", rows.size());
        } catch (IOException | UncheckedIOException e) {
            throw SnowflakeError.badData("The file is missing, or is no CSV in valid UTF-8: " + e);
        }
    }

    private static List<List<@Nullable String>> read(Path file) throws IOException {
        try (Reader text = new InputStreamReader(new GZIPInputStream(Files.newInputStream(file)), UTF_8.newDecoder())) {
            return CSV.parse(text).stream()
                    .map(row -> Arrays.asList(row.values()))
                    .toList();
        }
    }
}
