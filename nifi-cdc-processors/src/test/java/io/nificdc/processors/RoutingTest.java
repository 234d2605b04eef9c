package io.nificdc.processors;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.destination.DeleteRule;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.Timeline;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.engine.rules.DeleteRules;
import io.nificdc.engine.rules.HardDeletes;
import io.nificdc.engine.snapshot.ChunkRequest;
import io.nificdc.services.DuckDbDestinationService;
import io.nificdc.services.MySqlSourceService;
import io.nificdc.services.StandardTableStateStore;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTest {
    @TempDir
    Path folder;

    /** The source is a loopback port that nothing listens on, and is never asked. */
    private TestRunner runner(Class<? extends CdcProcessor> type) throws InitializationException {
        TestRunner runner = TestRunners.newTestRunner(type);
        connect(runner, CdcProcessor.STATE_STORE, new StandardTableStateStore(), Map.of());
        connect(
                runner,
                CdcProcessor.SOURCE,
                new MySqlSourceService(),
                Map.of("MySQL Connection URL", "jdbc:mysql://127.0.0.1:1", "MySQL Username", "me"));
        connect(
                runner,
                CdcProcessor.DESTINATION,
                new DuckDbDestinationService(),
                Map.of("DuckDB File", folder.resolve("missing/copy.duckdb").toString()));
        return runner;
    }

    private static void connect(
            TestRunner runner, PropertyDescriptor property, ControllerService service, Map<String, String> settings)
            throws InitializationException {
        if (runner.getProcessor().getPropertyDescriptors().contains(property)) {
            runner.addControllerService(property.getName(), service, settings);
            runner.enableControllerService(service);
            runner.setProperty(property, property.getName());
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {FetchTableRows.class, LoadRows.class, WriteJournal.class})
    void aFlowFileWithoutOurAttributesGoesToFailure(Class<? extends CdcProcessor> type) throws InitializationException {
        TestRunner runner = runner(type);
        runner.enqueue("anything");
        runner.run();

        runner.assertAllFlowFilesTransferred("failure", 1);
        assertThat(runner.getLogger().getErrorMessages())
                .singleElement()
                .satisfies(error -> assertThat(error.getMsg()).contains("must keep all attributes"));
    }

    @ParameterizedTest
    @ValueSource(classes = {FetchTableRows.class, LoadRows.class, WriteJournal.class})
    void aFlowFileFromBeforeARestartIsDropped(Class<? extends CdcProcessor> type) throws InitializationException {
        TestRunner runner = runner(type);
        Map<String, String> attributes =
                new HashMap<>(Attributes.of(new ChunkRequest(new Generation(new TableId("shop", "t"), 1, 1), 0)));
        attributes.put(Attributes.BATCH_ID, "earlier");
        runner.enqueue("", attributes);
        runner.run();

        runner.assertQueueEmpty();
        runner.assertTransferCount("success", 0);
        runner.assertTransferCount("failure", 0);
    }

    @Test
    void passingTroubleYieldsWithAWarningThatSaysWhatToDo() throws InitializationException {
        TestRunner runner = runner(MergeJournal.class);
        runner.getControllerService(CdcProcessor.STATE_STORE.getName(), StandardTableStateStore.class)
                .engine()
                .context()
                .state()
                .update(state ->
                        state.withCheckpoint(new Position(Timeline.of("server"), 4, "binlog.000001/4", 4, 0, "")));
        runner.run();

        assertThat(runner.isYieldCalled()).isTrue();
        assertThat(runner.getLogger().getWarnMessages())
                .singleElement()
                .satisfies(warning -> assertThat(warning.getMsg()).contains("mkdir -p"));
    }

    @Test
    void strategiesAndJsonAreTakenAsTypedOrExplained() throws InitializationException {
        TestRunner runner = runner(MergeJournal.class);
        runner.setProperty(DeleteRuleProperties.STRATEGY, " hard\n");
        runner.setProperty(DeleteRuleProperties.ON_TRUNCATE, "IGNORE");
        runner.setProperty(DeleteRuleProperties.BY_TABLE, "{schema: 'shop', table: 'kept', strategy: 'SOFT',}");
        DeleteRules rules = DeleteRuleProperties.read(runner.getProcessContext());
        assertThat(rules.of(new TableId("shop", "any"), HardDeletes.NONE))
                .isEqualTo(new DeleteRule(DeleteRule.Strategy.HARD, DeleteRule.OnTruncate.IGNORE));
        assertThat(rules.of(new TableId("shop", "kept"), HardDeletes.NONE).strategy())
                .isEqualTo(DeleteRule.Strategy.SOFT);
        assertThat(runner.setProperty(DeleteRuleProperties.BY_TABLE, "{schema: 's', table: 't'}")
                        .getExplanation())
                .contains("Soft or Hard");
        assertThat(runner(SetTablesForReplication.class)
                        .setProperty(SetTablesForReplication.SIZE_LIMIT, "50")
                        .getExplanation())
                .contains("such as 50 GB");
    }

    @Test
    void countsMayHaveSpacesAroundThemAndAreBounded() throws InitializationException {
        TestRunner runner = runner(FetchTableRows.class);

        assertThat(runner.setProperty(FetchTableRows.CONCURRENT_QUERIES, " 8\n").isValid())
                .isTrue();
        runner.run();
        assertThat(runner.setProperty(FetchTableRows.CONCURRENT_QUERIES, "9").isValid())
                .isFalse();
        assertThat(runner.setProperty(FetchTableRows.FETCH_SIZE, "0").isValid()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(classes = {FetchTableRows.class, ReadMySqlCdcStream.class})
    void bothReadersTakeALimitOfUpTo128Megabytes(Class<? extends CdcProcessor> type) throws InitializationException {
        TestRunner runner = runner(type);
        assertThat(ValueLimitProperties.read(runner.getProcessContext())).isEqualTo(ValueLimit.DEFAULT);

        runner.setProperty(ValueLimitProperties.LIMIT, " 128mb ");
        runner.setProperty(ValueLimitProperties.STRATEGY, "set_null\n");
        runner.setProperty(ValueLimitProperties.OUT_OF_RANGE, " FAIL table");

        assertThat(ValueLimitProperties.read(runner.getProcessContext()))
                .isEqualTo(
                        new ValueLimit(128 << 20, ValueLimit.Strategy.SET_NULL).with(ValueLimit.OutOfRange.FAIL_TABLE));
        assertThat(runner.setProperty(ValueLimitProperties.LIMIT, "129 MB").getExplanation())
                .contains("to 128 MB");
    }

    @ParameterizedTest
    @ValueSource(classes = {FetchTableRows.class, SetTablesForReplication.class})
    void aThrottleIsTakenAsPeopleWriteNumbers(Class<? extends CdcProcessor> type) throws InitializationException {
        TestRunner runner = runner(type);
        assertThat(ThrottleProperties.read(runner.getProcessContext())).isZero();
        Map.of(" 20000\n", 20_000, "20,000", 20_000, "1 000 000", 1_000_000, " ", 0)
                .forEach((typed, rate) -> {
                    runner.setProperty(ThrottleProperties.ROWS_PER_SECOND, typed);
                    assertThat(ThrottleProperties.read(runner.getProcessContext()))
                            .isEqualTo(rate);
                });
        assertThat(List.of("-1", "20.000", "2,5", "20k", "9999999999"))
                .allSatisfy(typed -> assertThat(runner.setProperty(ThrottleProperties.ROWS_PER_SECOND, typed)
                                .getExplanation())
                        .contains("such as 20000"));
    }
}
