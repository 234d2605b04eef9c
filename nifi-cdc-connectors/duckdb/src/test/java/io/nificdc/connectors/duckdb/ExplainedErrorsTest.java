package io.nificdc.connectors.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.nificdc.connectors.jdbc.Session;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExplainedErrorsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT CAST('x4711' AS INT)",
                "SELECT CAST(4711 AS TINYINT)",
                "SELECT CAST(4711.5 AS DECIMAL(2,0))",
                "SELECT CAST('{4711' AS JSON)",
                "SELECT CAST(4711 AS SMALLINT) * CAST(4711 AS SMALLINT)",
                "INSERT INTO t VALUES (4711), (4711)"
            })
    void anErrorAboutARowIsToldWithoutItsValue(String statement, @TempDir Path folder) throws SQLException {
        try (DuckDbWarehouse warehouse = new DuckDbWarehouse(folder.resolve("copy.duckdb"), 256 << 20);
                Session session = warehouse.connect()) {
            session.execute("CREATE TEMPORARY TABLE t (id INT PRIMARY KEY)");

            SQLException failure = assertThrows(SQLException.class, () -> session.execute(statement));

            assertThat(failure.getMessage()).contains("4711");
            assertThat(warehouse.explain(failure)).contains("Error: ").doesNotContain("4711");
        }
    }
}
