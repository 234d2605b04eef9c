package io.nificdc.connectors.snowflake.load;

import java.io.File;
import java.nio.file.Path;

/** Quotes text for the places where Snowflake takes no bind parameter. */
public final class Literals {
    private Literals() {}

    public static String text(String value) {
        return "'" + value.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    static String file(Path local) {
        return text("file://" + local.toAbsolutePath().toString().replace(File.separatorChar, '/'));
    }
}
