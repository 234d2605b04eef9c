package io.nificdc.api.model;

/**
 * The layout of ordinals, which leaves room for cascades and is part of the stored format. An <em>ordinal</em> orders
 * the journal rows of one table that share an offset.
 *
 * <p>A source with cascades gives each logged row a <em>sequence</em>, which orders the rows of all tables that share
 * an offset. Each sequence has {@link #PER_SEQUENCE} ordinals: first those of the logged row, and from
 * {@link #DERIVED} on those of the rows that a merge derives from it. A parent's key is stored in the child's journal
 * under a negative ordinal.
 */
public final class Ordinals {
    public static final long PER_SEQUENCE = 1L << 32;
    public static final long DERIVED = 1L << 31;

    /**
     * A derived change or a parent's key takes this many ordinals. The remainder of an ordinal divided by this number
     * is one of the three constants below, and tells which image of the row it is.
     */
    public static final int PER_CHANGE = 4;

    public static final int DELETED = 0;
    public static final int BEFORE_UPDATE = 1;
    public static final int AFTER_UPDATE = 2;

    public static final long CASCADE_NUMBERS = PER_SEQUENCE / PER_CHANGE;

    private Ordinals() {}

    public static long first(long sequence) {
        return sequence * PER_SEQUENCE;
    }

    public static long ofParentKey(long sequence, long cascadeNumber, int image) {
        return -1 - (first(sequence) + cascadeNumber * PER_CHANGE + image);
    }
}
