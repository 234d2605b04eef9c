package io.nificdc.standin;

import java.time.Duration;
import java.time.InstantSource;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.regex.Pattern;

/**
 * The settings that an administrator would make in the account. They start as the manual's set-up SQL leaves them.
 * This class is thread-safe.
 */
public final class Settings {
    /** The ingest SDK takes the account's name from the first part of the host. */
    public static final String ACCOUNT = "127";

    public static final String USER = "CDC";
    public static final String ROLE = "CDC_WRITER";
    public static final String WAREHOUSE = "CDC_MERGES";
    public static final String DATABASE = "REPLICA";

    public enum Grant {
        ROLE_TO_USER,
        USAGE_ON_DATABASE,
        CREATE_SCHEMA,
        USAGE_ON_WAREHOUSE,
        USAGE_ON_EXTERNAL_VOLUME,
        APPLY_MASKING_POLICY
    }

    /**
     * A policy that an administrator has created.
     *
     * @param type the family of types that it is for, such as VARCHAR
     * @param masksConnector whether the connector's own role sees NULL
     */
    public record MaskingPolicy(String type, boolean masksConnector) {}

    /** Why a statement is refused. */
    public enum Failure {
        DENIED,
        NOT_AUTHORIZED,
        TIMEOUT,
        /** The error has a code that the connector does not know. */
        UNHEARD_OF
    }

    /** What happens to DML that runs beside another statement of its transaction. Only a real account can tell. */
    public enum ConcurrentWrites {
        OVERLAP,
        ONE_AT_A_TIME,
        /** It commits by itself, and so survives a rollback. */
        COMMIT_ALONE
    }

    public volatile ConcurrentWrites concurrentWrites = ConcurrentWrites.OVERLAP;

    public volatile Latency latency = Latency.NONE;

    public final Set<Grant> grants = new CopyOnWriteArraySet<>(EnumSet.allOf(Grant.class));
    public final Map<String, String> databaseParameters = new ConcurrentHashMap<>();

    /** Statements that match one of these regular expressions anywhere are refused. */
    public final Map<String, Failure> failing = new ConcurrentHashMap<>();

    /** The role that SHOW TABLES names as each table's owner. */
    public volatile String owner = ROLE;

    /** The masking policies, by their fully qualified names. */
    public final Map<String, MaskingPolicy> maskingPolicies = new ConcurrentHashMap<>();

    /** The type for which a tag on the database masks every column from the connector, or empty. */
    public volatile String maskedByTag = "";

    /** The classic streaming service refuses tables in a transient database. */
    public volatile boolean transientDatabase;

    /** The REST service opens no channel, as where it is not available. */
    public volatile boolean refusesRestChannels;

    public volatile boolean autoResume = true;

    /** The roles that get USAGE on each schema that is created in the database. */
    public final Set<String> rolesWithFutureGrants = new CopyOnWriteArraySet<>();

    /** Whether those roles get OWNERSHIP, and not USAGE. */
    public volatile boolean futureGrantsAreOwnership;

    /** Snowpipe's API acts with this role, and finds no pipe unless it is {@link #ROLE}. */
    public volatile String defaultRole = ROLE;

    /** The REST service and pipes refuse a row that holds this text, for a reason that no client could know. */
    public volatile String refusedText = "\0";

    /** While this is set, pipes accept files but load none. */
    public volatile boolean pipesPaused;

    /** The token that an Openflow runtime would hold. */
    public volatile String managedToken = UUID.randomUUID().toString();

    /**
     * A transaction that blocks another is rolled back once it has been idle this long. Snowflake waits five minutes.
     */
    public volatile Duration idleBeforeRollback = Duration.ofSeconds(15);

    /** This clock measures the idle minute after which the warehouse suspends. */
    public volatile InstantSource clock = InstantSource.system();

    /**
     * Makes the REST service answer as its reference page says, in the cases where Snowflake's own client expects
     * something else.
     */
    public volatile boolean answersAsDocumented;

    Settings() {}

    public void setIcebergDefaults(int version) {
        databaseParameters.putAll(Map.of(
                "EXTERNAL_VOLUME",
                "SNOWFLAKE_MANAGED",
                "ICEBERG_VERSION_DEFAULT",
                Integer.toString(version),
                "STORAGE_SERIALIZATION_POLICY",
                "COMPATIBLE"));
    }

    void refuseIfFailing(String statement) {
        failing.forEach((regex, failure) -> {
            if (Pattern.compile(regex).matcher(statement).find()) {
                throw switch (failure) {
                    case DENIED -> SnowflakeError.denied("table");
                    case NOT_AUTHORIZED -> SnowflakeError.missing("Table", regex);
                    case TIMEOUT ->
                        new SnowflakeError(630, "57014", "Statement reached its statement or warehouse timeout");
                    case UNHEARD_OF -> new SnowflakeError(98765, "P0000", "Something new went wrong");
                };
            }
        });
    }

    boolean has(Grant grant) {
        return grants.contains(grant);
    }

    String parameter(String name) {
        return databaseParameters.getOrDefault(name, "");
    }
}
