package io.nificdc.connectors.snowflake;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.snowflake.load.ChannelRefusedException;
import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.Range;

/** Classifies Snowflake's errors, and explains them to users. */
final class SnowflakeErrors {
    private static final int MISSING_OR_NOT_AUTHORIZED = 2003;
    private static final int NO_ACTIVE_WAREHOUSE = 606;
    private static final Set<Integer> TIMEOUT_OR_INCIDENT = Set.of(630, 603);
    /** The driver gives this code for a reply that it cannot read, such as a proxy's error page. */
    private static final int BAD_RESPONSE = 200_022;

    private static final int NETWORK_ERROR = 200_015;
    private static final int BAD_TOKEN = 390144;
    private static final Set<Integer> BAD_ROLE = Set.of(390186, 390189);

    /**
     * These errors concern the warehouse, such as a resource monitor's quota, although their SQL state suggests bad
     * data.
     */
    private static final Range<Integer> WAREHOUSE_CODES = Range.of(90_060, 90_099);

    /**
     * These SQL states mean an unsupported feature, a missing object, bad data, a broken constraint, a bad statement
     * or an exceeded limit.
     */
    private static final Pattern PERMANENT_STATES = Pattern.compile("(0A|02|22|23|42|54)...");

    /**
     * These SQL states concern the connection, the login, a transaction that was rolled back, a statement that was
     * cancelled or waited for a lock, or the network.
     */
    private static final Pattern TRANSIENT_STATES = Pattern.compile("(08|28|40|57|58)...");

    /** Codes from this one up come from the driver or from inside Snowflake, so their states say nothing about the data. */
    private static final int FIRST_INTERNAL_CODE = 200_000;

    private static final Range<Integer> SESSION_CODES = Range.of(390_000, 399_999);

    /** These errors concern the data, and their messages quote it. */
    private static final Range<Integer> DATA_CODES = Range.of(100_000, 100_999);

    private SnowflakeErrors() {}

    static Warehouse.Fault classify(SQLException failure) {
        if (SESSION_CODES.contains(failure.getErrorCode())
                || WAREHOUSE_CODES.contains(failure.getErrorCode())
                || isAboutDatabase(failure)) {
            return Warehouse.Fault.TRANSIENT;
        }
        if (TIMEOUT_OR_INCIDENT.contains(failure.getErrorCode())) {
            return Warehouse.Fault.TIMEOUT_OR_INTERNAL;
        }
        String state = Objects.toString(failure.getSQLState(), "");
        if (state.equals(ChannelRefusedException.STATE_OF_DENIAL)) {
            return Warehouse.Fault.DENIED;
        }
        if (failure.getErrorCode() < FIRST_INTERNAL_CODE
                && PERMANENT_STATES.matcher(state).matches()) {
            return Warehouse.Fault.PERMANENT;
        }
        boolean passes = failure.getErrorCode() <= 0
                || failure.getErrorCode() == NO_ACTIVE_WAREHOUSE
                || failure.getErrorCode() == BAD_RESPONSE
                || TRANSIENT_STATES.matcher(state).matches();
        return passes ? Warehouse.Fault.TRANSIENT : Warehouse.Fault.TIMEOUT_OR_INTERNAL;
    }

    /** Snowflake gives the same error for a missing object and for one that the role may not see. */
    static boolean isMissing(SQLException failure) {
        return failure.getErrorCode() == MISSING_OR_NOT_AUTHORIZED && !isAboutDatabase(failure);
    }

    /** A grant on the database that is revoked for a while must not look like the loss of every table. */
    private static boolean isAboutDatabase(SQLException failure) {
        return failure.getErrorCode() == MISSING_OR_NOT_AUTHORIZED
                && words(failure).contains("error: Database '");
    }

    static String explain(SQLException failure, SnowflakeLogin login) {
        ErrorLog.log(
                SnowflakeErrors.class,
                "Snowflake has given error " + failure.getErrorCode() + ", state " + failure.getSQLState(),
                failure);
        return words(failure) + advice(failure, login);
    }

    static String words(SQLException failure) {
        String words = String.valueOf(failure.getMessage()).strip().replaceAll("\\s+", " ");
        return DATA_CODES.contains(failure.getErrorCode())
                ? words.replaceFirst("Row Values:.*|['\"].*['\"]", "...")
                : words;
    }

    private static String advice(SQLException failure, SnowflakeLogin login) {
        if (failure.getErrorCode() == NO_ACTIVE_WAREHOUSE) {
            return " Resume the warehouse, or let Verify name what it lacks. Nothing is lost meanwhile";
        }
        if (login.proxy().isPresent() && failure.getErrorCode() == NETWORK_ERROR) {
            return " Check Snowflake Proxy URL, Snowflake Proxy Username and Snowflake Proxy Password";
        }
        if (login.credential() instanceof KeyPairCredential keyPair) {
            if (failure.getErrorCode() == BAD_TOKEN) {
                return " Check the account, the user and this machine's clock. To register the key, run: ALTER USER "
                        + keyPair.user() + " SET RSA_PUBLIC_KEY = '" + keyPair.publicKey() + "'";
            }
            if (BAD_ROLE.contains(failure.getErrorCode())) {
                return " Run: GRANT ROLE " + login.role() + " TO USER " + keyPair.user();
            }
        }
        if (words(failure).contains("operate on database")) {
            return ". Run: GRANT CREATE SCHEMA ON DATABASE " + Quotes.name(login.database()) + " TO ROLE "
                    + (login.role().isEmpty() ? "<the user's default role>" : login.role());
        }
        if (words(failure).matches("(?i).*(operate on schema|error: Schema ').*")) {
            return " In a schema that it did not create, the role needs USAGE, CREATE TABLE and for Iceberg CREATE ICEBERG TABLE";
        }
        return "";
    }
}
