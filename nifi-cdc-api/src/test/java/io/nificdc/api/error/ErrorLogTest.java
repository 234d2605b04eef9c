package io.nificdc.api.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ErrorLogTest {
    @Test
    void theLogGetsEveryClassAndStackTraceButNoMessageOfALibrary() {
        Exception cause = new NumberFormatException("For input string: planted");
        Exception failure = new UnavailableException("the driver says planted", cause);
        failure.addSuppressed(new IOException("planted", failure));
        failure.addSuppressed(new OutOfMemoryError("Java heap space"));
        StringWriter logged = new StringWriter();

        ErrorLog.withoutValues(failure).printStackTrace(new PrintWriter(logged));

        assertThat(logged.toString())
                .contains(
                        "UnavailableException",
                        "NumberFormatException",
                        "IOException",
                        "Java heap space",
                        "ErrorLogTest.java")
                .doesNotContain("planted");
    }

    @Test
    void theOperatorIsToldOnlyTheClassOfABug() {
        assertThat(ErrorLog.explain(ErrorLogTest.class, "A test", new IllegalStateException("planted")))
                .contains("IllegalStateException")
                .doesNotContain("planted");
    }
}
