package io.nificdc.services;

import com.fasterxml.jackson.core.Version;
import io.nificdc.engine.ReplicationEngine;
import io.nificdc.engine.state.StateStorage;
import io.nificdc.services.api.Bulletins;
import io.nificdc.services.api.TableStateStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.components.state.StateManager;
import org.apache.nifi.components.state.StateMap;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.NodeTypeProvider;

@Tags({"cdc", "state", "replication", "checkpoint"})
@CapabilityDescription("""
        Holds one connector's checkpoint and the state of each table: NEW, SNAPSHOT_REPLICATION, INCREMENTAL_REPLICATION \
        or FAILED. Choose View State to see them. All processors of a connector must use the same store.""")
@Stateful(scopes = Scope.CLUSTER, description = """
        One entry per table, with its state, progress, warnings and the reason for any failure. Entries that begin with # \
        are the connector's own. After clearing the state, set Ingestion Type to incremental to resume from the last merge.""")
public class StandardTableStateStore extends AbstractControllerService implements TableStateStore {
    private volatile ReplicationEngine engine;

    @OnEnabled
    public void onEnabled() {
        Duration syncDelay = getNodeTypeProvider().isConfiguredForClustering()
                ? Duration.ZERO
                : LocalStateProvider.syncDelay(
                        Path.of(System.getProperty("nifi.properties.file.path", "conf/nifi.properties")));
        StateStorage storage = new StateStorage() {
            @Override
            public Version read() throws IOException {
                return readState();
            }

            @Override
            public Duration syncDelay() {
                return syncDelay;
            }
        };
        engine = new ReplicationEngine(storage, Bulletins.of(getLogger()), InstantSource.system());
    }

    @Override
    public ReplicationEngine engine() {
        return engine;
    }

    private StateStorage.Version readState() throws IOException {
        requireConnected();
        StateManager manager = getStateManager();
        StateMap stored = manager.getState(Scope.CLUSTER);
        return new StateStorage.Version() {
            @Override
            public Map<String, String> entries() {
                return stored.toMap();
            }

            @Override
            public boolean replaceWith(Map<String, String> entries) throws IOException {
                requireConnected();
                return manager.replace(stored, entries, Scope.CLUSTER);
            }
        };
    }

    /** Fails on a disconnected node, because NiFi before 2.7 silently gives such a node a state of its own. */
    private void requireConnected() throws IOException {
        NodeTypeProvider thisNode = getNodeTypeProvider();
        if (thisNode.isConfiguredForClustering() && !thisNode.isConnected()) {
            throw new IOException("this node is disconnected from its cluster");
        }
    }
}
