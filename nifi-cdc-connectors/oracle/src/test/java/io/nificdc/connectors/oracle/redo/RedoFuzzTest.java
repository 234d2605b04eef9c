package io.nificdc.connectors.oracle.redo;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.model.TableId;
import io.nificdc.testkit.source.Fuzzing;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jazzer damages the text of redo and of DDL. */
@Tag("integration")
class RedoFuzzTest {
    private static final List<String> SEEDS = List.of(
            "insert into \"S\".\"T\"(\"A\",\"B\",\"C\",\"D\") values ('-1.5E+003','it''s secret',NULL,EMPTY_CLOB());",
            "update \"S\".\"T\" a set a.\"A\" = UNISTR('\\0412\\\\') || 'x', \"B\" = HEXTORAW('0e') where \"A\" IS NULL and \"C\" = Unsupported Type;",
            "delete from \"S\".\"T\" where \"A\" = TO_DATE('-0001-02-03 04:05:06', 'F') and \"B\" = TO_TIMESTAMP_TZ(' 2020-02-29 00:00:00.5 -09:30');",
            "delete from \"S\".\"T\" where \"A\" = TO_YMINTERVAL('-03-06') and \"B\" = /* c */ TO_DSINTERVAL('+001 02:03:04.56');",
            "DECLARE loc_c CLOB; BEGIN select \"C\" into loc_c from \"S\".\"T\" where \"A\" = 'Nan' for update;",
            "alter table s.t add (a number(1, 2) default 3, constraint k primary key (a)) modify b date drop (c) set unused column d;",
            "ALTER TABLE t EXCHANGE PARTITION p WITH TABLE u -- c\n;",
            "ALTER TABLE \"S\".\"T\" RENAME TO \"BIN$x==$0\" ;",
            "truncate table t cascade;",
            "alter table t drop partition p;",
            "drop table if exists t purge;");

    @TempDir
    Path folder;

    @Test
    void damagedTextIsRefusedWithoutItsValuesAndNeverHangs() throws Exception {
        fuzz(50_000);
    }

    @Test
    @Tag("long")
    void norDoesMuchMore() throws Exception {
        fuzz(Long.getLong("fuzz.runs", 1_000_000));
    }

    private void fuzz(long runs) throws Exception {
        Path corpus = Files.createDirectory(folder.resolve("corpus"));
        for (String seed : SEEDS) {
            assertThat(RedoTarget.parse(seed)).as(seed).isOne();
            Files.writeString(corpus.resolve("seed" + SEEDS.indexOf(seed)), seed);
        }
        Fuzzing.run(
                RedoTarget.class,
                corpus,
                runs,
                RedoParser.class,
                TableId.class,
                ObjectMapper.class,
                JsonFactory.class,
                JsonInclude.class,
                StringUtils.class);
    }
}
