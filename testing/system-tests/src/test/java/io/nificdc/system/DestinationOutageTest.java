package io.nificdc.system;

import static io.nificdc.system.Canvas.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.model.Position;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.nifi.SnowflakeCopy;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.mysql.Bank;
import io.nificdc.servers.source.Traffic;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.source.SharedMySql;
import io.nificdc.testkit.source.SmallDisk;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A destination takes nothing for a while, under traffic and in a real NiFi. */
@Tag("long")
class DestinationOutageTest {
    @TempDir
    Path folder;

    @Test
    void aDestinationThatIsDownHoldsTheReaderBackAndLosesNothing() throws Exception {
        try (StandIn standIn = new StandIn(folder)) {
            outlast(new SnowflakeCopy(standIn.parameters()), standIn::goDown, "Waiting, and will try again");
        }
    }

    @Test
    void aFullDiskHoldsTheReaderBackAndLosesNothing() throws Exception {
        try (SmallDisk disk = new SmallDisk(folder.resolve("disk"))) {
            outlast(new DuckDbCopy(disk.folder.resolve("copy.duckdb")), () -> disk.fill(0), "No space left on device");
        }
    }

    private void outlast(Copy copy, Callable<AutoCloseable> outage, String bulletin) throws Exception {
        Bank bank = SharedMySql.newBank();
        try (Canvas canvas = new Canvas(folder, copy)) {
            canvas.flow.setParameters(Map.of("Included Table Names", bank.named("$.checking, $.savings")));
            canvas.flow.start();
            canvas.assertCopyIsEqual(bank.tables);

            try (AutoCloseable ignored = outage.call();
                    Traffic traffic = bank.transfers(1)) {
                eventually()
                        .until(() -> canvas.flow.bulletinsAfter(-1).stream()
                                .anyMatch(shown -> shown.source().equals("Write Journal")
                                        && shown.message().contains(bulletin)));
                Position held = canvas.flow.state().orElseThrow().checkpoint();
                // The reader goes on until its oldest batch is overdue, which takes longer where commits are slow.
                eventually().until(() -> staysQueued(canvas, traffic));

                assertThat(canvas.flow.state().orElseThrow().checkpoint()).isEqualTo(held);
            }

            canvas.assertCopyIsEqual(bank.tables);
            assertThat(canvas.flow.state().orElseThrow().tables().values())
                    .as("no second snapshot")
                    .allMatch(table -> table.generation().number() == 1);
        }
    }

    /** Returns whether batches wait, and a thousand more transfers add none to them. */
    private static boolean staysQueued(Canvas canvas, Traffic traffic) {
        int queued = canvas.queues().length(FlowDescription.WRITE_JOURNAL);
        long transfers = traffic.transactions();
        eventually().until(() -> traffic.transactions() > transfers + 1000);
        return queued > 0 && canvas.queues().length(FlowDescription.WRITE_JOURNAL) <= queued;
    }
}
