package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.mysql.MySqlTestBase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DestinationLossTest extends MySqlTestBase {
    @Test
    void aFileThatIsDeletedWhileItIsOpenIsLoadedAgain() throws Exception {
        replicateSmallTable();
        pipeline.execute("UPDATE t SET v = 0");
        pipeline.catchUp(List.of(pipeline.table("t")));
        Files.delete(pipeline.file);

        pipeline.runUntil(() -> pipeline.snapshots("t") == 2);
        pipeline.assertCopied();
    }

    @Test
    void anOlderCopyOfTheFileIsNoticed() throws Exception {
        replicateSmallTable();
        Path backup = Files.copy(pipeline.file, folder.resolve("backup"));
        pipeline.execute("UPDATE t SET v = 0");
        pipeline.assertCopied();
        Files.move(backup, pipeline.file, StandardCopyOption.REPLACE_EXISTING);

        pipeline.assertCopied();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE t SET v = 0 WHERE id = 2",
                "ALTER TABLE t ADD COLUMN w INT; INSERT INTO t VALUES (3, 3, 3)"
            })
    void aBackupIsNoticedEvenIfNothingWasMergedMeanwhile(String afterRestore) throws Exception {
        replicateSmallTable();
        pipeline.cron = "0 0 0 1 1 ? 2099";
        Path backup = Files.copy(pipeline.file, folder.resolve("backup"));
        journal("UPDATE t SET v = 0 WHERE id = 1");
        Files.move(backup, pipeline.file, StandardCopyOption.REPLACE_EXISTING);
        journal(afterRestore);

        pipeline.cron = "* * * * * ?";
        pipeline.assertCopied();

        assertThat(pipeline.viewState("t")).contains("has lost changes");
    }

    private void journal(String changes) throws Exception {
        pipeline.execute(changes);
        pipeline.runUntilStream("binlog.position.dml", server().logEnd());
        pipeline.restart();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DROP TABLE $.t",
                "DROP TABLE $.t_JOURNAL_@_1",
                "ALTER TABLE $.t DROP COLUMN v",
                "DROP SCHEMA $ CASCADE"
            })
    void whatAUserDropsComesBackWithTheNextChange(String statement) throws Exception {
        replicateSmallTable();
        pipeline.query(statement.replace("@", Long.toString(pipeline.state().lastAddedAt())));
        pipeline.execute("UPDATE t SET v = 0 WHERE id = 1");

        pipeline.assertCopied();
    }

    @Test
    void anotherInstallationsFileIsRefusedAndLeftAlone() throws Exception {
        replicateSmallTable();
        List<String> tables = pipeline.query("SELECT table_name FROM information_schema.tables");
        pipeline.clearState();
        pipeline.execute("UPDATE t SET v = 0");
        pipeline.runUntil(() -> pipeline.troubles.size() > 4);

        assertThat(pipeline.troubles).allMatch(trouble -> trouble.contains("belongs to another connector"));
        assertThat(pipeline.query("SELECT table_name FROM information_schema.tables"))
                .isEqualTo(tables);
        assertThat(pipeline.query("SELECT v FROM $.t ORDER BY 1")).containsExactly("10", "20");
    }
}
