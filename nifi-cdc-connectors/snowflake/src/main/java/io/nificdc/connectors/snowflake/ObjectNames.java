package io.nificdc.connectors.snowflake;

import io.nificdc.connectors.jdbc.Quotes;
import java.util.regex.Pattern;

/** Turns the names of users' objects, as Snowflake prints them, into SQL. */
final class ObjectNames {
    private static final String PART = "(?:[A-Za-z_][\\w$]*+|\"(?:[^\"]|\"\")++\")";
    private static final Pattern VALID = Pattern.compile(PART + "(?:\\." + PART + "){0,2}");

    private ObjectNames() {}

    /** Text that is not a valid name as it stands is quoted, so that it can never be more than a name. */
    static String asSql(String printed) {
        return VALID.matcher(printed).matches() ? printed : Quotes.name(printed);
    }
}
