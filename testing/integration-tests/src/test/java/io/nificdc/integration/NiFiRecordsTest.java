package io.nificdc.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.engine.batch.BatchDecoder;
import io.nificdc.engine.batch.BatchEncoder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.nifi.avro.AvroReader;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Test;

/** What a record processor between ours does to a batch: NiFi's own reader and writer must keep every bit. */
class NiFiRecordsTest {
    @Test
    void aBatchSurvivesNiFisAvroReaderAndWriter() throws Exception {
        TableSchema schema = new TableSchema(Stream.of(
                        ColumnType.DATE,
                        ColumnType.TIME,
                        ColumnType.DATETIME,
                        ColumnType.INSTANT,
                        ColumnType.decimal(38, 2),
                        ColumnType.BINARY,
                        ColumnType.JSON)
                .map(type -> new Column("a " + type, type, false))
                .toList());
        BatchEncoder batch = new BatchEncoder(
                new StagingTable(new Generation(new TableId("shop", "t"), 1, 1), StagingTable.Role.LOAD, schema),
                ValueLimit.DEFAULT);
        RowWriter row = batch.nextRow();
        long[] numbers = {-141_432, 86_399_999_999L, -62_135_596_799_999_999L, 1_700_000_000_123_456L};
        Arrays.stream(numbers).forEach(row::writeLong);
        row.writeDecimal(BigInteger.TEN.pow(37).negate());
        row.writeBytes(new byte[] {0, -1});
        row.writeNull();
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        batch.writeTo(sent);

        RowReader back = new BatchDecoder(new ByteArrayInputStream(throughRecords(sent.toByteArray())), schema, 1);

        assertThat(back.nextRow()).isTrue();
        for (long number : numbers) {
            assertThat(back.nextIsNull() ? null : back.readLong()).isEqualTo(number);
        }
        assertThat(back.nextIsNull() ? null : back.readDecimal(2)).isEqualByComparingTo("-1e35");
        assertThat(back.nextIsNull() ? null : back.readBytes()).containsExactly(0, -1);
        assertThat(back.nextIsNull()).isTrue();
        assertThat(back.nextRow()).isFalse();
    }

    private static byte[] throughRecords(byte[] content) throws Exception {
        TestRunner runner = TestRunners.newTestRunner(NoOpProcessor.class);
        AvroReader readers = new AvroReader();
        AvroRecordSetWriter writers = new AvroRecordSetWriter();
        for (ControllerService service : List.of(readers, writers)) {
            runner.addControllerService(service.getClass().getName(), service);
            runner.enableControllerService(service);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (RecordReader reader = readers.createRecordReader(
                        Map.of(), new ByteArrayInputStream(content), content.length, runner.getLogger());
                RecordSetWriter writer = writers.createWriter(
                        runner.getLogger(), writers.getSchema(Map.of(), reader.getSchema()), out, Map.of())) {
            writer.write(reader.createRecordSet());
        }
        return out.toByteArray();
    }
}
