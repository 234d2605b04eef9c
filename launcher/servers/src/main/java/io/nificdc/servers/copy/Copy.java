package io.nificdc.servers.copy;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;

/** A destination as the flow's parameters describe it, and as a user would query it. */
public interface Copy {

    /** The flow's parameters that name it. */
    Map<String, String> parameters();

    /** Where it is, for people. */
    String place();

    /** The connector's own way in. */
    Warehouse warehouse();

    /** A user's way in, also while another process replicates. */
    Session open() throws SQLException, IOException;

    String table(TableId table);

    /** Expressions that print a column. */
    default String asText(String column) {
        return "CAST(" + column + " AS VARCHAR)";
    }

    String asHex(String binaryColumn);

    String asJson(String jsonColumn);
}
