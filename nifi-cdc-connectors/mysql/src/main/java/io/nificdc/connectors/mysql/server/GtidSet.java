package io.nificdc.connectors.mysql.server;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * A set of transactions, as ranges of numbers for each origin. An origin is a server's UUID with any tag, or MariaDB's
 * domain and server id. In MariaDB, one number stands for all numbers up to it.
 */
public final class GtidSet {
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern TAG = Pattern.compile("[a-z_]\\w{0,31}");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,19})(?:-(\\d{1,19}))?");
    private static final Pattern IN_MARIADB = Pattern.compile("(\\d+-\\d+)-(\\d{1,19})");

    /** For each origin, a map from the first number of each range to its last. */
    private final SortedMap<String, NavigableMap<Long, Long>> ranges = new TreeMap<>();

    /** The id of one transaction. */
    public record Gtid(String origin, long number) {}

    /** Parses a set as MySQL or MariaDB prints it, and throws {@link IllegalArgumentException} on anything else. */
    public static GtidSet parse(String text) {
        GtidSet set = new GtidSet();
        // The command-line client prints a line break as \n.
        for (String entry : StringUtils.split(text.replaceAll("\\s|\\\\n", "").toLowerCase(Locale.ROOT), ',')) {
            Matcher mariaDb = IN_MARIADB.matcher(entry);
            if (mariaDb.matches()) {
                set.add(new Gtid(mariaDb.group(1), Long.parseLong(mariaDb.group(2))));
            } else {
                set.addRanges(entry);
            }
        }
        return set;
    }

    private void addRanges(String entry) {
        String[] parts = entry.split(":", -1);
        require(
                UUID_TEXT.matcher(parts[0]).matches()
                        && RANGE.matcher(parts[parts.length - 1]).matches(),
                entry);
        String origin = parts[0];
        for (int i = 1; i < parts.length; i++) {
            Matcher range = RANGE.matcher(parts[i]);
            if (range.matches()) {
                long first = Long.parseLong(range.group(1));
                long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
                require(0 < first && first <= last, entry);
                add(origin, first, last);
            } else {
                require(TAG.matcher(parts[i]).matches(), entry);
                origin = parts[0] + ":" + parts[i];
            }
        }
    }

    private static void require(boolean holds, String entry) {
        if (!holds) {
            throw new IllegalArgumentException(StringUtils.abbreviate(entry, 100) + " is no part of a GTID set");
        }
    }

    private static boolean isMariaDb(String origin) {
        return origin.indexOf('-') == origin.lastIndexOf('-');
    }

    public void add(Gtid gtid) {
        add(gtid.origin, isMariaDb(gtid.origin) ? 0 : gtid.number, gtid.number);
    }

    private void add(String origin, long first, long last) {
        NavigableMap<Long, Long> own = ranges.computeIfAbsent(origin, unused -> new TreeMap<>());
        Map.Entry<Long, Long> before = own.floorEntry(first);
        long from = before != null && before.getValue() >= first - 1 ? before.getKey() : first;
        long to = last;
        for (Map.Entry<Long, Long> next = own.ceilingEntry(from);
                next != null && next.getKey() - 1 <= to;
                next = own.ceilingEntry(from)) {
            to = Math.max(to, next.getValue());
            own.remove(next.getKey());
        }
        own.put(from, to);
    }

    public boolean contains(Gtid gtid) {
        return contains(gtid.origin, gtid.number, gtid.number);
    }

    private boolean contains(String origin, long first, long last) {
        Map.Entry<Long, Long> range =
                ranges.getOrDefault(origin, Collections.emptyNavigableMap()).floorEntry(first);
        return range != null && range.getValue() >= last;
    }

    /**
     * Returns whether transactions are missing between this set and the next GTID. Only MariaDB's numbers show that,
     * because they count up within a domain.
     */
    public boolean leavesGap(Gtid next) {
        String domain = next.origin.substring(0, next.origin.indexOf('-') + 1);
        return isMariaDb(next.origin)
                && next.number - 1
                        > ranges.entrySet().stream()
                                .filter(origin -> origin.getKey().startsWith(domain))
                                .mapToLong(
                                        origin -> origin.getValue().lastEntry().getValue())
                                .max()
                                .orElse(0);
    }

    public boolean containsAll(GtidSet other) {
        return other.ranges.entrySet().stream()
                .allMatch(origin -> origin.getValue().entrySet().stream()
                        .allMatch(range -> contains(origin.getKey(), range.getKey(), range.getValue())));
    }

    @Override
    public String toString() {
        return ranges.entrySet().stream()
                .map(origin -> print(origin.getKey(), origin.getValue()))
                .collect(joining(","));
    }

    private static String print(String origin, NavigableMap<Long, Long> own) {
        return isMariaDb(origin)
                ? origin + "-" + own.lastEntry().getValue()
                : own.entrySet().stream()
                        .map(range -> ":" + range.getKey()
                                + (range.getKey().equals(range.getValue()) ? "" : "-" + range.getValue()))
                        .collect(joining("", origin, ""));
    }
}
