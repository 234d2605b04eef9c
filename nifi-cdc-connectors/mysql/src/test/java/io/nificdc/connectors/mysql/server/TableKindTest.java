package io.nificdc.connectors.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableKindTest {
    @ParameterizedTest
    @ValueSource(strings = {"FEDERATED", "ndbcluster", "SPIDER", "CONNECT", "S3", "MRG_MYISAM", "NotYetInvented"})
    void anEngineThatIsNotKnownToLogIsRefusedByName(String engine) {
        assertThat(new TableKind("BASE TABLE", engine).refusal().orElseThrow()).contains(engine);
    }
}
