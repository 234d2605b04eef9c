package io.nificdc.connectors.sql.control;

import io.nificdc.api.codec.JsonCodec;
import io.nificdc.api.model.TableId;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Converts the values that the control tables hold. */
public final class ControlValues {
    private ControlValues() {}

    public static @Nullable String inUtc(@Nullable Instant time) {
        return time == null
                ? null
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                        time.truncatedTo(ChronoUnit.MILLIS).atOffset(ZoneOffset.UTC));
    }

    static TableId name(ResultSet row, int firstColumn) throws SQLException {
        return new TableId(row.getString(firstColumn), row.getString(firstColumn + 1));
    }

    public static <T> T fromJson(String json, JsonCodec<T> codec) throws SQLException {
        try {
            return codec.fromJson(json);
        } catch (IOException e) {
            throw new SQLException("a record in the control schema is damaged", e);
        }
    }
}
