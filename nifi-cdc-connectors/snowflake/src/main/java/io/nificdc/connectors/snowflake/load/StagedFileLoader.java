package io.nificdc.connectors.snowflake.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.JavaValues;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.support.FastGzip;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Base64;
import java.util.List;
import org.apache.commons.io.FileUtils;

/**
 * Uploads a batch as a CSV file and copies it into the table. This loader takes rows of any size, but needs a running
 * virtual warehouse.
 */
final class StagedFileLoader implements Loader {
    /** Every value is in quotes, so only an empty field is NULL. */
    private static final String OPTIONS =
            " FILE_FORMAT = (TYPE = CSV COMPRESSION = GZIP FIELD_OPTIONALLY_ENCLOSED_BY = '\"' ESCAPE_UNENCLOSED_FIELD = NONE"
                    + " NULL_IF = () EMPTY_FIELD_AS_NULL = TRUE BINARY_FORMAT = BASE64) ON_ERROR = ABORT_STATEMENT FORCE = TRUE PURGE = TRUE";

    private static final int BUFFER_BYTES = 64 * 1024;

    private final SnowflakeLogin login;
    private final Dialect dialect;

    StagedFileLoader(SnowflakeLogin login, Dialect dialect) {
        this.login = login;
        this.dialect = dialect;
    }

    @Override
    public boolean takes(TableSchema schema, RowSize largest) {
        return true;
    }

    /**
     * The driver would hold a whole stream in the heap, so it gets a file. Once the file is written, the batch needs
     * no memory.
     */
    @Override
    public Warehouse.PendingLoad load(TableId table, Batch batch) throws SQLException {
        File file = null;
        try {
            file = Files.createTempFile("nifi-cdc-", ".csv.gz").toFile();
            Path written = file.toPath();
            long rows = write(batch, written);
            file = null;
            return () -> {
                try {
                    copy(written, rows, table);
                } finally {
                    FileUtils.deleteQuietly(written.toFile());
                }
            };
        } catch (IOException e) {
            // The batch has been read once already, so the error comes from the disk.
            throw new SQLTransientException("a file cannot be written in the temporary folder: " + e.getMessage(), e);
        } finally {
            FileUtils.deleteQuietly(file);
        }
    }

    /** The file holds values without their masks, so its stage is in the schema of the journal, which readers cannot use. */
    private void copy(Path file, long rows, TableId table) throws SQLException {
        String stage = table.schema() + ".BATCHES";
        String name = String.valueOf(file.getFileName());
        try (Session session = login.connect()) {
            try {
                upload(session, file, stage);
                copyInto(session, table, stage, name, rows);
            } catch (SQLException e) {
                remove(session, stage, name);
                throw e;
            }
        }
    }

    private static void remove(Session session, String stage, String name) {
        try {
            session.execute("REMOVE " + Literals.text("@" + stage + "/" + name));
        } catch (SQLException e) {
            ErrorLog.log(StagedFileLoader.class, "A file that was not loaded may stay in the stage " + stage, e);
        }
    }

    private void copyInto(Session session, TableId table, String stage, String name, long rows) throws SQLException {
        long loaded = session
                .query(
                        "COPY INTO " + dialect.table(table) + " FROM @" + stage + " FILES = (" + Literals.text(name)
                                + ")" + OPTIONS,
                        row -> row.getLong("rows_loaded"))
                .stream()
                .mapToLong(Long::longValue)
                .sum();
        if (loaded != rows) {
            throw ValueText.rejected("only " + loaded + " of " + rows + " were loaded");
        }
    }

    /** An error of the stage is reported as transient, so that it does not fail the table. */
    private static void upload(Session session, Path file, String stage) throws SQLException {
        try {
            session.execute("CREATE STAGE IF NOT EXISTS " + stage);
            if (!StageFolder.transfer(
                            session,
                            "PUT " + Literals.file(file) + " @" + stage + " AUTO_COMPRESS = FALSE OVERWRITE = TRUE")
                    .equals("UPLOADED")) {
                throw new SQLException("Snowflake did not take it");
            }
        } catch (SQLException e) {
            throw new SQLTransientException("a file could not be put in the stage " + stage + ": " + e.getMessage(), e);
        }
    }

    private static long write(Batch batch, Path file) throws IOException {
        long count = 0;
        try (RowReader rows = batch.open();
                OutputStream out = new BufferedOutputStream(new FastGzip(Files.newOutputStream(file)), BUFFER_BYTES)) {
            List<Column> columns = batch.schema().columns();
            for (; rows.nextRow(); count++) {
                for (int i = 0; i < columns.size(); i++) {
                    Object value = JavaValues.read(rows, columns.get(i).type());
                    if (value != null) {
                        out.write('"');
                        write(columns.get(i).type(), value, out);
                        out.write('"');
                    }
                    out.write(i == columns.size() - 1 ? '\n' : ',');
                }
            }
        }
        return count;
    }

    /** Writes a value straight from its bytes, because a CSV library would first turn a large value into a string. */
    private static void write(ColumnType type, Object value, OutputStream out) throws IOException {
        if (!(value instanceof byte[] bytes)) {
            out.write(ValueText.of(value).getBytes(US_ASCII));
        } else if (type.equals(ColumnType.BINARY)) {
            out.write(Base64.getEncoder().encode(bytes));
        } else {
            int from = 0;
            for (int at = 0; at < bytes.length; at++) {
                if (bytes[at] == '"') {
                    // The next write begins with the same quote, which doubles it.
                    out.write(bytes, from, at + 1 - from);
                    from = at;
                }
            }
            out.write(bytes, from, bytes.length - from);
        }
    }

    @Override
    public void close() {}
}
