package io.nificdc.testkit.source;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.SnowflakeSettings;
import io.nificdc.connectors.snowflake.SnowflakeWarehouse;
import io.nificdc.connectors.snowflake.StorageFormat;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.snowflake.load.TopicIngestion;
import io.nificdc.connectors.snowflake.login.Account;
import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.PrivateKeys;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.servers.copy.Copy;
import io.nificdc.standin.Settings;
import io.nificdc.standin.StandIn;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The stand-in as a destination, reached without NiFi's properties. Iceberg version 0 stands for standard tables. */
public record StandInCopy(StandIn standIn, IngestionMethod method, int icebergVersion, TopicIngestion.Options topics)
        implements Copy {
    /** Also gives the stand-in's database the defaults that Iceberg tables need. */
    public static StandInCopy of(StandIn standIn, IngestionMethod method, int icebergVersion) {
        if (icebergVersion > 0) {
            standIn.settings.setIcebergDefaults(icebergVersion);
        }
        return new StandInCopy(
                standIn, method, icebergVersion, new TopicIngestion.Options(Duration.ofSeconds(1), true));
    }

    public StandInCopy with(TopicIngestion.Options other) {
        return new StandInCopy(standIn, method, icebergVersion, other);
    }

    private StorageFormat format() {
        return icebergVersion > 0 ? StorageFormat.ICEBERG : StorageFormat.STANDARD;
    }

    private SnowflakeLogin login() {
        return new SnowflakeLogin(
                Account.of(Settings.ACCOUNT, false).at(Account.parseUrl(standIn.url())),
                new KeyPairCredential(Settings.USER, PrivateKeys.parse(StandIn.privateKey(), "")),
                Settings.ROLE,
                Settings.WAREHOUSE,
                Settings.DATABASE,
                Optional.empty());
    }

    @Override
    public Map<String, String> parameters() {
        Map<String, String> all = new HashMap<>(standIn.parameters());
        all.put("Ingestion Method", method.name());
        all.put("Table Storage Format", format().name());
        return all;
    }

    @Override
    public String place() {
        return standIn.url();
    }

    @Override
    public Warehouse warehouse() {
        return new SnowflakeWarehouse(login(), new SnowflakeSettings(format(), method, topics));
    }

    @Override
    public Session open() throws SQLException {
        return login().connect();
    }

    @Override
    public String table(TableId table) {
        return Stream.of(Settings.DATABASE, table.schema(), table.name())
                .map(Quotes::name)
                .collect(joining("."));
    }

    @Override
    public String asHex(String binaryColumn) {
        return "HEX_ENCODE(" + binaryColumn + ")";
    }

    /** Iceberg version 2 has no VARIANT, so there the column is text already. */
    @Override
    public String asJson(String jsonColumn) {
        return icebergVersion == 2 ? jsonColumn : "TO_JSON(" + jsonColumn + ")";
    }
}
