package io.nificdc.connectors.snowflake;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.destination.DestinationContract;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.Parameter;

abstract class StandInContract extends DestinationContract {
    @Parameter(0)
    IngestionMethod method;

    @Parameter(1)
    int icebergVersion;

    private StandIn standIn;

    @Override
    public Warehouse emptyWarehouse(Path folder) throws Exception {
        standIn = new StandIn(folder);
        return StandInAccount.warehouse(standIn, method, icebergVersion);
    }

    @AfterEach
    @Override
    public void close() throws Exception {
        super.close();
        standIn.close();
    }

    @Override
    public String hexFunction() {
        return "HEX_ENCODE";
    }
}
