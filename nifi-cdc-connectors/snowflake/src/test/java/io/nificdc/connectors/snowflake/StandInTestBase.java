package io.nificdc.connectors.snowflake;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.destination.DestinationFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a stand-in of its own. */
@Tag("integration")
abstract class StandInTestBase {
    StandIn standIn;
    DestinationFixture bench;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        standIn = new StandIn(folder);
    }

    /** Starts the connector, or starts it again. Version 0 stands for standard tables. */
    void connect(IngestionMethod method, int icebergVersion) {
        if (bench != null) {
            bench.close();
        }
        bench = new DestinationFixture(StandInAccount.warehouse(standIn, method, icebergVersion)).installed();
    }

    void connect(int icebergVersion) {
        connect(IngestionMethod.SNOWPIPE_STREAMING, icebergVersion);
    }

    @AfterEach
    void stop() throws Exception {
        if (bench != null) {
            bench.close();
        }
        standIn.close();
    }
}
