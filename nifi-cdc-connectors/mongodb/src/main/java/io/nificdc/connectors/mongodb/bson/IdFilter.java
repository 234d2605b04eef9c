package io.nificdc.connectors.mongodb.bson;

import java.util.List;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.bson.io.BasicOutputBuffer;

/**
 * Builds {@code {_id: {$in: [...]}}} from the bytes of the values. Decoding them would change text that is not UTF-8.
 */
public final class IdFilter {
    private IdFilter() {}

    public static RawBsonDocument anyOf(List<RawDocument> documents) {
        BasicOutputBuffer out = new BasicOutputBuffer();
        out.writeInt32(0);
        int operatorAt = begin(out, BsonType.DOCUMENT, "_id");
        int arrayAt = begin(out, BsonType.ARRAY, "$in");
        for (int i = 0; i < documents.size(); i++) {
            BsonCursor id = documents.get(i).field("_id");
            out.writeByte(id.type().getValue());
            out.writeCString(Integer.toString(i));
            out.writeBytes(id.bytes, id.valueAt, id.valueSize());
        }
        for (int sizeAt : new int[] {arrayAt, operatorAt, 0}) {
            out.writeByte(0);
            out.writeInt32(sizeAt, out.getPosition() - sizeAt);
        }
        return new RawBsonDocument(out.getInternalBuffer(), 0, out.getPosition());
    }

    /** Begins a nested document or array, and returns the index at which its size must be filled in. */
    private static int begin(BasicOutputBuffer out, BsonType type, String name) {
        out.writeByte(type.getValue());
        out.writeCString(name);
        out.writeInt32(0);
        return out.getPosition() - Integer.BYTES;
    }
}
