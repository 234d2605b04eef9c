package io.nificdc.connectors.snowflake;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.snowflake.load.TopicIngestion;
import io.nificdc.connectors.snowflake.login.Account;
import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.PrivateKeys;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.standin.Settings;
import io.nificdc.standin.StandIn;
import java.util.Locale;
import java.util.Optional;

/** The connector's ways into the stand-in. */
final class StandInAccount {
    private StandInAccount() {}

    static SnowflakeLogin login(StandIn standIn) {
        return login(standIn, StandIn.privateKey(), Settings.DATABASE);
    }

    /** The role is in lower case, as users may type it. */
    static SnowflakeLogin login(StandIn standIn, String privateKey, String database) {
        return new SnowflakeLogin(
                Account.of(Settings.ACCOUNT, false).at(Account.parseUrl(standIn.url())),
                new KeyPairCredential(Settings.USER, PrivateKeys.parse(privateKey, "")),
                Settings.ROLE.toLowerCase(Locale.ROOT),
                Settings.WAREHOUSE,
                database,
                Optional.empty());
    }

    /** Version 0 stands for standard tables. Any other is made the default of the stand-in's database. */
    static Warehouse warehouse(StandIn standIn, IngestionMethod method, int icebergVersion) {
        if (icebergVersion > 0) {
            standIn.settings.setIcebergDefaults(icebergVersion);
        }
        return warehouse(login(standIn), icebergVersion > 0 ? StorageFormat.ICEBERG : StorageFormat.STANDARD, method);
    }

    static Warehouse warehouse(StandIn standIn, int mergeStatements, String controlSchema) {
        return new SnowflakeWarehouse(
                login(standIn),
                new SnowflakeSettings(
                        StorageFormat.STANDARD,
                        IngestionMethod.AUTOMATIC,
                        new TopicIngestion.Options(null, true),
                        mergeStatements,
                        controlSchema));
    }

    static Warehouse warehouse(SnowflakeLogin login, StorageFormat format, IngestionMethod method) {
        return new SnowflakeWarehouse(
                login, new SnowflakeSettings(format, method, new TopicIngestion.Options(null, true)));
    }
}
