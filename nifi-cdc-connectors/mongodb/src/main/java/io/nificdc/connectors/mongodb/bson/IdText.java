package io.nificdc.connectors.mongodb.bson;

import io.nificdc.api.support.Utf8Buffer;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.bson.BsonType;
import org.bson.types.Decimal128;

/**
 * Prints an _id so that two texts are equal exactly when MongoDB considers the values equal. The text is part of the
 * stored format.
 */
final class IdText extends ExtendedJson {
    private static final String WRAPPER = "{\"_id\":";
    private static final Pattern LIKE_ANOTHER_TYPE = Pattern.compile("(?s)[0-9a-f]{24}|\\{\"_id\":.*");

    /** A whole number with more trailing zeros than this is printed with an exponent. */
    private static final int MAX_ZEROS = 20;

    IdText(Utf8Buffer text) {
        super(text);
    }

    void idOf(RawDocument document) {
        BsonCursor id = document.field("_id");
        if (id.type() == BsonType.OBJECT_ID) {
            text.append(hexOfObjectId(id.bytes, id.valueAt));
        } else if (isPlainString(id)) {
            text.append(id.bytes, id.valueAt + Integer.BYTES, id.int32() - 1);
        } else {
            text.append(WRAPPER);
            value(id);
            text.append('}');
        }
    }

    private static boolean isPlainString(BsonCursor id) {
        return (id.type() == BsonType.STRING || id.type() == BsonType.SYMBOL)
                && isUtf8(id.bytes, id.valueAt + Integer.BYTES, id.int32() - 1)
                && !LIKE_ANOTHER_TYPE.matcher(id.string()).matches();
    }

    /** Prints numbers by their exact value whatever their type, and symbols as strings, as MongoDB compares them. */
    @Override
    void value(BsonCursor field) {
        switch (field.type()) {
            case SYMBOL -> sizedString(field.bytes, field.valueAt);
            case DOUBLE -> number(Double.longBitsToDouble(field.int64()));
            case DECIMAL128 -> number(field.decimal());
            default -> super.value(field);
        }
    }

    private void number(double value) {
        if (Double.isFinite(value)) {
            exactly(new BigDecimal(value));
        } else {
            wrapped("$numberDouble", Double.toString(value));
        }
    }

    private void number(Decimal128 value) {
        if (value.isNaN() || value.isInfinite()) {
            number(value.doubleValue());
        } else {
            // The value is converted through text, because bigDecimalValue() throws on a negative zero.
            exactly(new BigDecimal(value.toString()));
        }
    }

    private void exactly(BigDecimal value) {
        BigDecimal shortest = value.stripTrailingZeros();
        text.append(
                shortest.scale() < 0 && shortest.scale() >= -MAX_ZEROS
                        ? shortest.toPlainString()
                        : shortest.toString());
    }

    @Override
    void invalidString(byte[] bytes, int from, int size) {
        text.append("{\"$bytes\":\"");
        base64(bytes, from, size);
        text.append("\"}");
    }
}
