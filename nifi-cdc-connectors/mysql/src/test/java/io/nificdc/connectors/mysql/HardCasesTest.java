package io.nificdc.connectors.mysql;

import io.nificdc.servers.mysql.LocalMySql;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("essential")
class HardCasesTest extends MySqlTestBase {
    static List<HardCase> cases() throws IOException {
        return HardCase.on(LocalMySql.Kind.MYSQL_8_4);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void inDuckDb(HardCase script) throws Exception {
        script.assertCopiedBy(pipeline);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    @Tag("long")
    void inTheStandIn(HardCase script) throws Exception {
        intoStandIn(0);
        script.assertCopiedBy(pipeline);
    }

    @Tag("long")
    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void inIceberg(HardCase script) throws Exception {
        intoStandIn(3);
        script.assertCopiedBy(pipeline);
    }
}
