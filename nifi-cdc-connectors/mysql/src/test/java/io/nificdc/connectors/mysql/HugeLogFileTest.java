package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.model.Position;
import io.nificdc.api.source.ChangeStream;
import io.nificdc.api.source.LogProbe;
import io.nificdc.api.source.Source;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.BinlogOffsets;
import io.nificdc.servers.mysql.LocalMySql;
import java.io.File;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A transaction pushes a file of the log past 4 GiB, where the positions in event headers wrap. */
@Tag("long")
class HugeLogFileTest {
    private static final long FOUR_GIB = 1L << 32;

    @Test
    void nothingIsDroppedOrRepeatedAndARestartBeyondItResumes(@TempDir Path folder) throws Exception {
        try (LocalMySql mysql = new LocalMySql(folder.resolve("mysql"), "--sync-binlog=0");
                MySqlPipeline pipeline = new MySqlPipeline(folder, mysql);
                Source source = new MySqlSource(MySqlPipeline.loginTo(mysql))) {
            // Without a key, a row that is applied twice would show.
            pipeline.execute(
                    "CREATE TABLE t (v INT); CREATE TABLE filler (n INT, pad LONGBLOB); INSERT INTO filler VALUES (0, REPEAT('x', 1 << 24))");
            pipeline.regex = pipeline.database + "\\.t";
            pipeline.assertCopied("t");
            Position before = source.log().end();
            // Each update logs the 16 MB twice, and writes next to nothing into its table.
            pipeline.execute("BEGIN; INSERT INTO t VALUES (1);" + "UPDATE filler SET n = n + 1;".repeat(129)
                    + "INSERT INTO t VALUES (2); COMMIT");
            pipeline.execute("INSERT INTO t VALUES (3)");

            // The server rotates at once, so a checkpoint rests there too briefly for a whole connector to be stopped
            // at it.
            Position beyond;
            ChangeStream stream = source.log().open(before, Map.of());
            try (LogProbe probe = new LogProbe(stream, pipeline.table("t"))) {
                assertThat(probe.isQuiet(before.offset(), before.offset() + FOUR_GIB))
                        .isFalse();
                beyond = stream.lastCommit();
            }
            assertThat(beyond.label()).isEqualTo(before.label().split("/")[0] + "/" + endOfCommit(mysql, before));
            assertThat(BinlogOffsets.positionInFile(beyond.offset())).isGreaterThan(FOUR_GIB);
            try (LogProbe restarted = new LogProbe(source.log().open(beyond, Map.of()), pipeline.table("t"))) {
                assertThat(restarted.isQuiet(0, beyond.offset() + 1))
                        .as("nothing comes twice")
                        .isTrue();
                assertThat(restarted.isQuiet(0, source.log().end().offset()))
                        .as("the next change comes")
                        .isFalse();
            }

            pipeline.assertCopied("t");
            pipeline.execute("INSERT INTO t VALUES (4)");
            pipeline.assertCopied("t");
            assertThat(pipeline.snapshots("t")).isOne();
            assertThat(pipeline.troubles).isEmpty();
        }
    }

    /** After the commit, the file has only the event that names the next file. */
    private static long endOfCommit(LocalMySql mysql, Position inFile) throws SQLException {
        String file = inFile.label().split("/")[0];
        int rotateEventBytes = 19 + 8 + file.length() + 4;
        try (Session admin = mysql.admin()) {
            return new File(admin.queryText("SELECT @@datadir"), file).length() - rotateEventBytes;
        }
    }
}
