package io.nificdc.api.source;

import io.nificdc.api.error.TableException;
import io.nificdc.api.health.Counter;
import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes what a log says. An offset is the same each time a change is read, lies after the commit before the change,
 * and is at most that of its own commit.
 */
public interface ChangeSink {
    /** Whether changes to a table are worth decoding. */
    boolean wants(TableId table, long offset);

    /** Runs {@code rows} if the table is wanted and has the expected schema. It may throw {@link TableException}. */
    void changes(TableId table, TableSchema schema, long offset, Consumer<Changes> rows);

    /** Waits until there is memory for a large piece of the log, which is about to be read. */
    void reserve(long bytes);

    /** Says that tables may have changed in a way that the log does not carry. */
    void reload(Predicate<TableId> tables, long offset, String reason);

    /** Says that tables may differ from their copies from here on. Each is compared with its source, and goes on replicating meanwhile. */
    void compare(Predicate<TableId> tables, long offset, SuspectedDrift drift);

    /** Says that logged changes of a parent, which has these columns, have changed the child's rows that referred to them. */
    void cascade(Cascade cascade, TableSchema parent, long offset, List<ParentChange> changes);

    /** Says that the rows which a cascade has changed may have set off this one. */
    void cascadeFurther(Cascade cascade, long offset);

    /** Takes a statement that is a commit of its own. After an {@link Ddl.Alter}, the stream's last commit must reach it at once. */
    void ddl(Predicate<TableId> tables, long offset, Ddl ddl);

    /**
     * For a log without DDL: how the copy takes a table to be declared, or empty if its changes are not wanted.
     *
     * @param today as the source describes it, which is returned if it is the same
     */
    Optional<SourceTableSchema> expectedSchema(TableId table, @Nullable SourceTableSchema today);

    /** Each call begins one whole row, which ends with {@link TableSchema#UNCHANGED} if the schema is sparse. A changed key is a delete and a complete upsert, and so is any change of a row without one. */
    interface Changes {
        /** The columns to write, and the key. */
        TableSchema copied();

        /** Tells of one insert, update or delete at the source, whatever rows it has become. */
        void count(Counter kind);

        RowWriter upsert();

        RowWriter delete();

        /** Stands for a row that an earlier reading may have had, so that those after it keep their places. */
        void skip();

        /** For a source with cascades, before each row of its log. See {@link Ordinals}. */
        default void skipTo(long sequence) {}
    }
}
