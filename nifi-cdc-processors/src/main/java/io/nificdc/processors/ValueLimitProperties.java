package io.nificdc.processors;

import io.nificdc.api.model.ValueLimit;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/**
 * The properties for values that are oversized or out of range. The log reader and Fetch Table Rows both have them,
 * and one parameter sets each on both.
 */
public final class ValueLimitProperties {
    public static final PropertyDescriptor LIMIT = new PropertyDescriptor.Builder()
            .name("Oversized Value Limit")
            .description(
                    "The largest value that is replicated, up to 128 MB. A binary value may have 64 MB at most, and a whole row 128 MB.")
            .defaultValue("16 MB")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(ValueLimitProperties::bytes))
            .build();
    public static final PropertyDescriptor STRATEGY = new PropertyDescriptor.Builder()
            .name("Oversized Value Strategy")
            .description(
                    "Fail Table stops the table and names the row and the column. Set Null replicates the row without the value, and counts it in View State.")
            .defaultValue("Fail Table")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(ValueLimitProperties::strategy))
            .build();

    public static final PropertyDescriptor OUT_OF_RANGE = new PropertyDescriptor.Builder()
            .name("Out of Range Value Strategy")
            .description(
                    "For a valid value that its column's type cannot hold in the destination, such as a TIME of 25 hours. Convert to Text keeps it: the column becomes text, and the table gets a new snapshot. Set Null replicates the row without the value, and counts it in View State. Fail Table stops the table.")
            .defaultValue("Convert to Text")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(ValueLimitProperties::outOfRange))
            .build();

    private ValueLimitProperties() {}

    static ValueLimit read(PropertyContext context) {
        return new ValueLimit(
                        bytes(context.getProperty(LIMIT).getValue()),
                        strategy(context.getProperty(STRATEGY).getValue()))
                .with(outOfRange(context.getProperty(OUT_OF_RANGE).getValue()));
    }

    private static long bytes(String typed) {
        return PropertyValues.bytes(typed, 1024, ValueLimit.MAX_ROW_BYTES, "from 1 KB to 128 MB, such as 16 MB");
    }

    private static ValueLimit.Strategy strategy(String typed) {
        return PropertyValues.option(ValueLimit.Strategy.class, typed, "Fail Table or Set Null");
    }

    private static ValueLimit.OutOfRange outOfRange(String typed) {
        return PropertyValues.option(ValueLimit.OutOfRange.class, typed, "Convert to Text, Set Null or Fail Table");
    }
}
