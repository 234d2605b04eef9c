package io.nificdc.connectors.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** No Galera cluster is run: the variables are those that its manual gives. */
class UnloggedReplicationTest {
    @Test
    void aServerIsAGaleraNodeOnlyWithAProvider() {
        assertThat(UnloggedReplication.of(
                        Map.of("wsrep_on", "ON", "wsrep_provider", "/usr/lib/galera/libgalera_smm.so")))
                .contains(UnloggedReplication.GALERA);
        assertThat(UnloggedReplication.of(Map.of("wsrep_on", "ON", "wsrep_provider", "none")))
                .isEmpty();
    }
}
