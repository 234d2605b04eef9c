package io.nificdc.servers.copy;

import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.connectors.duckdb.DuckDbAccess;
import io.nificdc.connectors.duckdb.DuckDbWarehouse;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;

public record DuckDbCopy(Path file, long memoryLimit) implements Copy {
    public DuckDbCopy(Path file) {
        this(file.toAbsolutePath().normalize(), 512 * ValueLimit.MEGABYTE);
    }

    @Override
    public Map<String, String> parameters() {
        return Map.of("DuckDB File", file.toString());
    }

    @Override
    public String place() {
        return file.toString();
    }

    @Override
    public Warehouse warehouse() {
        return DuckDbWarehouse.borrowing(file, memoryLimit);
    }

    @Override
    public Session open() throws SQLException, IOException {
        return new Session(DuckDbAccess.borrow(file, /* readOnly= */ true, DuckDbAccess.PATIENCE));
    }

    @Override
    public String table(TableId table) {
        return Quotes.name(table.schema()) + "." + Quotes.name(table.name());
    }

    @Override
    public String asHex(String binaryColumn) {
        return "hex(" + binaryColumn + ")";
    }

    @Override
    public String asJson(String jsonColumn) {
        return asText(jsonColumn);
    }
}
