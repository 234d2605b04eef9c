package io.nificdc.connectors.mongodb.bson;

import org.bson.ByteBuf;
import org.bson.RawBsonDocument;

/** A BSON document inside the bytes of a server's reply. The server has already checked its structure. */
public record RawDocument(byte[] bytes, int at) {
    public static RawDocument of(RawBsonDocument document) {
        ByteBuf buffer = document.getByteBuffer();
        return new RawDocument(buffer.array(), buffer.position());
    }

    public int size() {
        return BsonCursor.int32(bytes, at);
    }

    public BsonCursor fields() {
        return new BsonCursor(bytes, at);
    }

    /** Returns a cursor that is positioned on the field, which must exist. */
    public BsonCursor field(String name) {
        BsonCursor fields = fields();
        while (fields.next()) {
            if (fields.isNamed(name)) {
                return fields;
            }
        }
        throw new IllegalStateException("MongoDB has sent a document without " + name);
    }

    public RawBsonDocument forDriver() {
        return new RawBsonDocument(bytes, at, size());
    }
}
