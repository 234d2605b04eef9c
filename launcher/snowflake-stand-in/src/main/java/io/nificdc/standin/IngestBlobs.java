package io.nificdc.standin;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.nificdc.connectors.jdbc.Session;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Base64;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import net.snowflake.ingest.internal.org.apache.parquet.format.FileMetaData;
import net.snowflake.ingest.internal.org.apache.parquet.format.Type;
import net.snowflake.ingest.internal.org.apache.parquet.format.Util;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Reads the files that the ingest SDK uploads. A file consists of chunks, each of which is a Parquet file and is
 * encrypted unless it is for an Iceberg table.
 */
final class IngestBlobs {
    private static final int CIPHER_BLOCK = 16;
    private static final int FOOTER_END = 8;
    private static final int MAX_VALUE_BYTES = 16 * 1024 * 1024;

    private final Database database;
    private final byte[] key = DigestUtils.sha256(UUID.randomUUID().toString());

    IngestBlobs(Database database) {
        this.database = database;
    }

    String key() {
        return Base64.getEncoder().encodeToString(key);
    }

    /** Writes a chunk to a Parquet file that DuckDB can read. */
    Path unpack(String path, JsonNode chunk, boolean encrypted) throws IOException, GeneralSecurityException {
        int from = chunk.path("chunk_start_offset").asInt();
        byte[] blob = Files.readAllBytes(database.stage.resolve(path));
        Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
        cipher.init(
                Cipher.DECRYPT_MODE,
                new SecretKeySpec(DigestUtils.sha256(ArrayUtils.addAll(key, path.getBytes(UTF_8))), "AES"),
                new IvParameterSpec(ByteBuffer.allocate(CIPHER_BLOCK)
                        .putLong(Long.BYTES, from / CIPHER_BLOCK)
                        .array()));
        byte[] parquet = encrypted
                ? cipher.doFinal(blob, from, chunk.path("chunk_length").asInt())
                : blob;
        int end = parquet.length;
        while (parquet[end - 1] == 0) {
            end--;
        }
        return Files.write(Files.createTempFile(database.stage, "chunk", ".parquet"), withPlainBytes(parquet, end));
    }

    /** The SDK labels binary values as text, which DuckDB would refuse. */
    private static byte[] withPlainBytes(byte[] parquet, int end) throws IOException {
        int footer = end
                - FOOTER_END
                - ByteBuffer.wrap(parquet).order(ByteOrder.LITTLE_ENDIAN).getInt(end - FOOTER_END);
        FileMetaData metadata = Util.readFileMetaData(new ByteArrayInputStream(parquet, footer, end - footer));
        metadata.getSchema().stream()
                .filter(column -> column.getType() == Type.BYTE_ARRAY)
                .forEach(column -> {
                    column.unsetLogicalType();
                    column.unsetConverted_type();
                });
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(parquet, 0, footer);
        Util.writeFileMetaData(metadata, file);
        file.write(ByteBuffer.allocate(FOOTER_END)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(file.size() - footer)
                .put("PAR1".getBytes(US_ASCII))
                .array());
        return file.toByteArray();
    }

    synchronized void storeOnce(AtomicBoolean stored, Table table, Path file) throws SQLException {
        if (!stored.get()) {
            try (Session session = database.connect()) {
                String names = table.fields.stream().map(Table.Field::inDuckDb).collect(joining(", "));
                session.execute(
                        "INSERT INTO " + table.inDuckDb + " SELECT "
                                + table.fields.stream().map(IngestBlobs::value).collect(joining(", "))
                                + " FROM read_parquet(?) AS chunk (" + names + ")",
                        file.toString());
            }
            stored.set(FileUtils.deleteQuietly(file.toFile()));
        }
    }

    /** The SDK encodes times as nanoseconds. A timestamp with a zone has its offset in the lowest 14 bits. */
    private static String value(Table.Field field) {
        String column = field.inDuckDb();
        String nanos = "CAST(replace(CAST(" + column + " AS VARCHAR), '.', '') AS HUGEINT)";
        String limited = "CASE WHEN octet_length(" + column
                + ") > %s THEN error('too long for the classic service') ELSE " + column + " END";
        if (!field.type.iceberg().isEmpty() && field.type.family() != DataType.Family.VARCHAR) {
            return column;
        }
        return switch (field.type.family()) {
            case VARIANT -> "parse_json(decode(" + column + "), 'd')";
            case VARCHAR -> "decode(" + limited.replace("> %s THEN", "> " + MAX_VALUE_BYTES + " THEN") + ")";
            case BINARY -> limited.replace("> %s THEN", "> " + MAX_VALUE_BYTES / 2 + " THEN");
            case TIME -> "TIME '00:00:00' + to_microseconds(CAST(" + nanos + " // 1000 AS BIGINT))";
            case TIMESTAMP_NTZ -> "make_timestamp(CAST(" + nanos + " // 1000 AS BIGINT))";
            case TIMESTAMP_TZ ->
                "make_timestamptz(CAST((" + nanos + " - (" + nanos
                        + " % 16384 + 16384) % 16384) // 16384000 AS BIGINT))";
            default -> column;
        };
    }
}
