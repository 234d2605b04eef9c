package io.nificdc.connectors.mysql.value;

/**
 * A cursor over a binary JSON object or array, which has a count and a size, an entry for each key, and then one for
 * each value. Offsets count from the start of the container.
 */
final class JsonMembers {
    static final int SMALL_OBJECT = 0;
    static final int LARGE_OBJECT = 1;
    static final int SMALL_ARRAY = 2;
    static final int LARGE_ARRAY = 3;

    private final ByteCursor container;
    private final boolean object;
    private final int width;
    private final long count;
    private final ByteCursor keys;
    private final ByteCursor values;

    JsonMembers(int type, ByteCursor container) {
        this.container = container;
        this.object = type == SMALL_OBJECT || type == LARGE_OBJECT;
        this.width = type == LARGE_OBJECT || type == LARGE_ARRAY ? 4 : 2;
        this.count = container.ahead(0).unsigned(width);
        this.keys = container.ahead(2L * width);
        this.values = keys.ahead(object ? count * (width + 2) : 0);
    }

    boolean isObject() {
        return object;
    }

    long count() {
        return count;
    }

    ByteCursor nextKey() {
        return container.ahead(keys.unsigned(width)).take(keys.unsigned(2));
    }

    int nextType() {
        return values.unsignedByte();
    }

    /** Returns the value whose type {@link #nextType} has just returned. */
    ByteCursor value(int type) {
        boolean inline = type >= JsonText.LITERAL && type <= (width == 4 ? JsonText.UINT32 : JsonText.UINT16);
        return inline ? values.take(width) : container.ahead(values.unsigned(width));
    }
}
