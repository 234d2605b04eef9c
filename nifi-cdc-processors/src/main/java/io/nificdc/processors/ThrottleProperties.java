package io.nificdc.processors;

import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.jspecify.annotations.Nullable;

/** The property that limits the rate of scans. Both the snapshot planner and Fetch Table Rows have it. */
final class ThrottleProperties {
    static final PropertyDescriptor ROWS_PER_SECOND = new PropertyDescriptor.Builder()
            .name("Snapshot Rows Per Second")
            .description(
                    "The most rows that the snapshot queries of one node read in a second, all together, to protect a busy source. 0 means no limit. A table without a key index is read in one query, of which only the first rows are throttled. The log is never throttled.")
            .defaultValue("0")
            .addValidator(PropertyChecks.parsedBy(ThrottleProperties::parse))
            .build();

    private ThrottleProperties() {}

    static int read(PropertyContext context) {
        return parse(context.getProperty(ROWS_PER_SECOND).getValue());
    }

    private static int parse(@Nullable String typed) {
        return typed == null || typed.isBlank()
                ? 0
                : PropertyValues.count(
                        typed, 0, Integer.MAX_VALUE, "below a billion, such as 20000, or 0 for no limit");
    }
}
