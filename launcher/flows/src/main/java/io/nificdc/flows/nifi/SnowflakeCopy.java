package io.nificdc.flows.nifi;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.servers.copy.Copy;
import io.nificdc.services.SnowflakeDestinationService;
import io.nificdc.services.SnowflakeLoginProperties;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;

/** A copy in Snowflake or in the stand-in. This is no record, because toString() would show the private key. */
public final class SnowflakeCopy implements Copy {
    private final Map<String, String> parameters;

    public SnowflakeCopy(Map<String, String> parameters) {
        this.parameters = Map.copyOf(parameters);
    }

    public SnowflakeCopy with(PropertyDescriptor parameter, String value) {
        Map<String, String> changed = new HashMap<>(parameters);
        changed.put(parameter.getName(), value);
        return new SnowflakeCopy(changed);
    }

    public SnowflakeLogin login() {
        return SnowflakeLoginProperties.read(property -> parameters.get(property.getName()), System.getenv());
    }

    @Override
    public Map<String, String> parameters() {
        return parameters;
    }

    @Override
    public String place() {
        return login().uri();
    }

    @Override
    public Warehouse warehouse() {
        return SnowflakeDestinationService.warehouse(property -> parameters.get(property.getName()));
    }

    @Override
    public Session open() throws SQLException {
        return login().connect();
    }

    @Override
    public String table(TableId table) {
        return Stream.of(login().database(), table.schema(), table.name())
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
        try (Warehouse warehouse = warehouse();
                Session session = open()) {
            return warehouse.format(session).declared(ColumnType.JSON).equals("VARIANT")
                    ? "TO_JSON(" + jsonColumn + ")"
                    : jsonColumn;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
