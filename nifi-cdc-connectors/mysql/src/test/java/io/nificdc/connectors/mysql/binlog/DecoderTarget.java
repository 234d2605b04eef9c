package io.nificdc.connectors.mysql.binlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.nificdc.api.health.Counter;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.source.ChangeSink;
import io.nificdc.api.support.Utf8Buffer;
import io.nificdc.connectors.mysql.value.ByteCursor;
import io.nificdc.connectors.mysql.value.GeometryText;
import io.nificdc.connectors.mysql.value.JsonText;
import io.nificdc.connectors.mysql.value.TextDecoder;
import java.math.BigInteger;
import java.util.Objects;

/** What Jazzer calls. The first byte chooses a decoder; any failure but an {@link IllegalArgumentException} with a message is a finding. */
public final class DecoderTarget {
    static final int JSON = 0;
    static final int GEOMETRY = 1;

    private DecoderTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        try {
            decode(input);
        } catch (IllegalArgumentException refusal) {
            if (refusal.getClass() != IllegalArgumentException.class || refusal.getMessage() == null) {
                throw refusal;
            }
        }
    }

    /** For rows, the first byte is the event's type, and two more give the size of the table map. Returns how many values it wrote. */
    static int decode(byte[] input) {
        ByteCursor bytes = new ByteCursor(input);
        int choice = bytes.unsignedByte();
        Tally values = new Tally();
        RowEvent kind = RowEvent.of(choice);
        if (kind != null) {
            TextDecoder latin = new TextDecoder.Standard(ISO_8859_1);
            RowDecoder decoder = new TableMap(
                            bytes.take(bytes.unsigned(2)),
                            collation -> collation == 8 ? latin : new TextDecoder.Unchanged(),
                            kind.compressed())
                    .decoder();
            values.schema = decoder.schema();
            decoder.decode(kind, bytes, 0, new Utf8Buffer(), values);
        } else if (choice == JSON) {
            JsonText.append(bytes, new Utf8Buffer());
        } else if (choice == GEOMETRY) {
            GeometryText.write(bytes, new Utf8Buffer(), values);
        }
        return values.count;
    }

    private static final class Tally implements ChangeSink.Changes, RowWriter {
        TableSchema schema;
        int count;

        @Override
        public TableSchema copied() {
            return schema;
        }

        @Override
        public void count(Counter kind) {}

        @Override
        public RowWriter upsert() {
            return this;
        }

        @Override
        public void skip() {}

        @Override
        public RowWriter delete() {
            return this;
        }

        @Override
        public void writeNull() {
            count++;
        }

        @Override
        public void writeUnrepresentable() {
            count++;
        }

        @Override
        public void writeReplacedText(byte[] utf8, int offset, int length) {
            writeBytes(utf8, offset, length);
        }

        @Override
        public void writeOutOfRange() {
            count++;
        }

        /** Both answers are fuzzed. */
        @Override
        public boolean wantsText() {
            return count % 2 == 0;
        }

        @Override
        public void writeOversized(long size) {
            count++;
        }

        @Override
        public void writeBoolean(boolean value) {
            count++;
        }

        @Override
        public void writeLong(long value) {
            count++;
        }

        @Override
        public void writeDouble(double value) {
            count++;
        }

        @Override
        public void writeDecimal(long unscaled) {
            count++;
        }

        @Override
        public void writeDecimal(BigInteger unscaled) {
            count++;
        }

        @Override
        public void writeBytes(byte[] bytes, int offset, int length) {
            Objects.checkFromIndexSize(offset, length, bytes.length);
            count++;
        }
    }
}
