package io.nificdc.connectors.mysql.binlog;

import io.nificdc.connectors.mysql.value.ByteCursor;

/**
 * The type of one column, as a table map event describes it.
 *
 * @param code MySQL's type code, with ENUM and SET told apart from CHAR
 * @param metadata the type's parameters: a size, a precision, or two such bytes with the first one low
 */
record BinlogColumnType(int code, int metadata) {
    static final int TINY = 1;
    static final int SHORT = 2;
    static final int LONG = 3;
    static final int FLOAT = 4;
    static final int DOUBLE = 5;
    static final int LONGLONG = 8;
    static final int INT24 = 9;
    static final int DATE = 10;
    static final int YEAR = 13;
    static final int VARCHAR = 15;
    static final int BIT = 16;
    static final int TIMESTAMP = 17;
    static final int DATETIME = 18;
    static final int TIME = 19;
    static final int VECTOR = 242;
    static final int JSON = 245;
    static final int DECIMAL = 246;
    static final int ENUM = 247;
    static final int SET = 248;
    static final int BLOB = 252;
    static final int CHAR = 254;
    static final int GEOMETRY = 255;

    static BinlogColumnType read(int code, ByteCursor metadata) {
        return switch (code) {
            case TINY, SHORT, INT24, LONG, LONGLONG, DATE, YEAR -> new BinlogColumnType(code, 0);
            case FLOAT, DOUBLE -> new BinlogColumnType(code, metadata.unsignedByte());
            case TIMESTAMP, DATETIME, TIME -> new BinlogColumnType(code, within(0, 6, metadata.unsignedByte()));
            case JSON, BLOB, GEOMETRY, VECTOR -> new BinlogColumnType(code, within(1, 4, metadata.unsignedByte()));
            case VARCHAR, BIT, DECIMAL -> new BinlogColumnType(code, (int) metadata.unsigned(2));
            case CHAR -> {
                // For lengths above 255, two bits of the real type hold the length's high bits, inverted.
                int realType = metadata.unsignedByte();
                BinlogColumnType format =
                        new BinlogColumnType(realType | 0x30, ((~realType & 0x30) << 4) | metadata.unsignedByte());
                if (format.code != CHAR && !(format.hasLabels() && format.metadata <= Long.BYTES)) {
                    throw unknown(realType);
                }
                yield format;
            }
            default -> throw unknown(code);
        };
    }

    private static int within(int least, int most, int size) {
        if (size < least || size > most) {
            throw new IllegalArgumentException("damaged data: a column's format has the size " + size);
        }
        return size;
    }

    static IllegalArgumentException unknown(int code) {
        return new IllegalArgumentException("a column has the unknown type code " + code);
    }

    boolean hasSign() {
        return switch (code) {
            case TINY, SHORT, INT24, LONG, LONGLONG, FLOAT, DOUBLE, DECIMAL, YEAR -> true;
            default -> false;
        };
    }

    boolean hasCollation(boolean mariaDb) {
        return code == CHAR || code == VARCHAR || code == BLOB || code == VECTOR || (mariaDb && code == GEOMETRY);
    }

    boolean hasLabels() {
        return code == ENUM || code == SET;
    }
}
