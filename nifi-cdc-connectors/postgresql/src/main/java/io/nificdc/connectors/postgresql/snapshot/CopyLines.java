package io.nificdc.connectors.postgresql.snapshot;

import io.nificdc.api.model.RowWriter;
import io.nificdc.connectors.postgresql.value.TextFormat;
import java.util.List;

/** Decodes the lines of COPY's text format into rows. */
final class CopyLines {
    private final TextFormat[] forms;

    CopyLines(List<TextFormat> forms) {
        this.forms = forms.toArray(TextFormat[]::new);
    }

    /** Decodes one line, which is overwritten as its escapes are removed. */
    void write(byte[] line, RowWriter row) {
        int at = 0;
        for (TextFormat form : forms) {
            int from = at;
            while (line[at] != '\t' && line[at] != '\n' && line[at] != '\\') {
                at++;
            }
            if (line[at] == '\\' && line[at + 1] == 'N') {
                row.writeNull();
                at += 2;
            } else {
                int end = at;
                for (; line[at] != '\t' && line[at] != '\n'; at++) {
                    line[end++] = line[at] == '\\' ? unescape(line[++at]) : line[at];
                }
                form.write(line, from, end - from, row);
            }
            at++;
        }
    }

    private static byte unescape(byte letter) {
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'v' -> 0x0B;
            default -> letter;
        };
    }
}
