package io.nificdc.standin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a statement. {@code type} is the driver's number for its kind. */
record StatementResult(int type, List<Heading> headings, List<List<@Nullable String>> rows) {
    static final int SELECT = 0x1000;
    static final int MERGE = 0x3400;
    static final int COPY = 0x3600;
    static final int SHOW = 0x4400;
    private static final int DDL = 0x6000;

    static final StatementResult DONE =
            texts(DDL, List.of("status"), List.of(List.of("Statement executed successfully.")));

    record Heading(String name, String type) {}

    static StatementResult texts(int type, List<String> names, List<List<@Nullable String>> rows) {
        return new StatementResult(
                type, names.stream().map(name -> new Heading(name, "text")).toList(), rows);
    }

    static StatementResult count(int type, String name, long count) {
        return new StatementResult(type, List.of(new Heading(name, "fixed")), List.of(List.of(Long.toString(count))));
    }
}
