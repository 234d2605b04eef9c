package io.nificdc.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shows that the simulation has teeth: with any one rule cut out of the core's source, some seed fails. */
@Tag("long")
class RuleRemovalTest {
    private static final Path SOURCES = Path.of("src/main/java/io/nificdc/core");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the checkpoint leaves no gap | protocol/read/Checkpointer | .takeWhile(stretch | .filter(stretch
            only the epoch's reader moves the checkpoint | protocol/read/Checkpointer | state.epoch() == epoch ? | true ?
            a lost batch begins a new epoch | protocol/read/Epoch | checkpointer.hasLostBatch() | false
            patience with slow batches doubles | protocol/Ledger | 2 * tooShort | tooShort
            adding a table begins a new epoch | protocol/snapshot/SnapshotStarter | state.nextEpoch() | state
            a snapshot starts no earlier than the checkpoint | protocol/snapshot/SnapshotStarter | Math.max(logEnd | Math.min(logEnd
            chunks wait until the start is visible | protocol/snapshot/SnapshotPlanner | source.awaitVisible(beginning) | Map.of()
            lost chunks are asked for again | protocol/snapshot/SnapshotPlanner | now.plus(reminder.interval) | Instant.MAX
            batches of finished chunks are dropped | protocol/BatchWriter | !ticket.delivery().isWanted(state) | (ticket.table().role() == StagingTable.Role.JOURNAL && !ticket.delivery().isWanted(state))
            publishing waits for the checkpoint to pass the end | state/TableState | snapshot.end() <= checkpoint.offset() | true
            a published snapshot is not published again | protocol/merge/MergePlan | !catalog.watermarks().containsKey(shown) | table.snapshot() != null
            watermarks move only forward | protocol/merge/Merger | catalog.watermark() > plan.upTo().offset() | false
            an unlogged change snapshots the table again | protocol/read/ChangeCollector | reached.contains(table.table()) | false
            a merge ends before an alteration | protocol/merge/MergePlan | one.isAfter(other) ? other : one | one
            an alteration waits for the old journal | protocol/merge/MergePlan | <= watermark() | >= 0
            an alteration is not applied again | protocol/merge/MergePlan | catalog.watermarks().containsKey(alteration.generation()) | false
            a timeline ends only once it is merged | protocol/read/Turns | return state.isRereading() | return true
            a new timeline has new journals | protocol/read/Turns | table.renewed() | table
            merges wait for a re-read | protocol/merge/Merger | state.isRereading() | false
            a cancelled re-read is void | protocol/read/Rereader | : table.voidUpTo(rewind.offset()) | : table
            a re-read applies no DDL again | protocol/read/ReplayFollower | changes.voidUpTo(offset); // The copy is past it. | ;
            skipped log is backfilled | protocol/read/Recovery | if (choice.backfills()) | if (false)
            a reading is judged once the merge has passed it | state/Verification | end <= position.offset() | true
            the journal keeps what is in flight | protocol/merge/Judge | attempt == null ? Long.MAX_VALUE : attempt.start() | Long.MAX_VALUE
            the destination remembers the privacy rules | protocol/merge/RuleKeeper | destination.storeRules(state.installation(), all.toJson()); | ;
            a cascade needs its parent's current copy | protocol/merge/CascadePlanner | doubt(cascade.child(), obstacle.get()); | ;
            a doubt about a parent reaches its child | protocol/merge/CascadePlanner | table.verification().doubt() != null | false
            a doubt outlasts a reading that began before it | state/Verification | doubtAt <= done.start && | true &&
            a reading of ranges covers all in doubt | model/Doubt | union(ranges, later.ranges) | ranges
            a reinstall inherits the doubts | state/Damages | doubt == null ? old | true ? old
            a deleted destination is noticed while idle | protocol/merge/Merger | destination.hasVanished() | false
            """)
    void theSimulationFailsWithout(String rule, String file, String original, String replacement, @TempDir Path folder)
            throws Exception {
        Path source = SOURCES.resolve(file + ".java");
        String text = Files.readString(source);
        assertThat(text).containsOnlyOnce(original);
        Path mutant = Files.writeString(folder.resolve(source.getFileName()), text.replace(original, replacement));
        String classPath = System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                classPath,
                                "-d",
                                folder.toString(),
                                mutant.toString()))
                .isZero();

        List<URL> urls = new ArrayList<>(List.of(folder.toUri().toURL()));
        for (String entry : classPath.split(File.pathSeparator)) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader loader =
                new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Method run = loader.loadClass(Simulation.class.getName()).getMethod("run", long.class);
            assertThatThrownBy(() -> {
                        for (long seed = 0; seed < 4L * SimulationTest.SEEDS; seed++) {
                            run.invoke(null, seed);
                        }
                    })
                    .cause()
                    .isInstanceOf(AssertionError.class)
                    .satisfies(broken -> System.out.println("Without \"" + rule + "\": "
                            + broken.getMessage().replaceAll("\\s+", " ").replaceFirst("].*", "]")));
        }
    }
}
