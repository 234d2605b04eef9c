package io.nificdc.connectors.postgresql.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.RowWriter;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Decodes PostgreSQL values from their text form, which is the same in the log and in COPY. Each constant is one text
 * form.
 */
public enum TextFormat {
    BOOLEAN,
    INTEGER,
    FLOAT,
    DOUBLE,
    /** A number with all digits of its scale. Money also has the locale's symbols around and among the digits. */
    DECIMAL,
    TEXT,
    BINARY,
    DATE,
    TIME,
    TIMESTAMP;

    private static final Pattern ORDINARY_TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d ?)?((?!24)\\d\\d:[\\d:.]+)?(\\+00)?");

    public void write(byte[] text, int from, int size, RowWriter row) {
        switch (row.wantsText() ? TEXT : this) {
            case BOOLEAN -> row.writeBoolean(text[from] == 't');
            case INTEGER -> row.writeLong(Digits.signed(text, from, from + size));
            case FLOAT -> row.writeDouble(Float.parseFloat(new String(text, from, size, ISO_8859_1)));
            case DOUBLE -> row.writeDouble(Double.parseDouble(new String(text, from, size, ISO_8859_1)));
            case DECIMAL -> Digits.writeDecimal(text, from, from + size, row);
            case TEXT -> row.writeBytes(text, from, size);
            case BINARY -> row.writeBytes(Digits.hex(text, from + 2, from + size));
            case DATE -> row.writeLong(Temporals.days(text, from, from + size));
            case TIME -> row.writeLong(Temporals.microsOfDay(text, from, from + size));
            case TIMESTAMP -> Temporals.writeTimestamp(text, from, from + size, row);
        }
    }

    /**
     * Returns a value in the form of {@link ReplicationSpec.Inheritance}, or empty if not every destination would
     * accept it.
     */
    public Optional<String> asDefault(String text) {
        return switch (this) {
            case BOOLEAN -> Optional.of(Boolean.toString(text.equals("t")));
            case INTEGER, TEXT -> Optional.of(text);
            case FLOAT, DOUBLE ->
                Optional.of(this == FLOAT ? Float.parseFloat(text) : Double.parseDouble(text))
                        .filter(Double::isFinite)
                        .map(String::valueOf);
            case DECIMAL -> Optional.of(text).filter(number -> number.matches("-?[\\d.]+"));
            case BINARY -> Optional.of(text.substring(2));
            case DATE, TIME, TIMESTAMP ->
                Optional.of(text).filter(ORDINARY_TIME.asMatchPredicate()).map(time -> time.replace("+00", "+00:00"));
        };
    }
}
