package io.nificdc.connectors.mysql.ddl;

import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Ddl;
import java.util.function.Predicate;

/** What a logged statement does to some tables. */
public sealed interface StatementEffect {
    Predicate<TableId> tables();

    record Understood(Predicate<TableId> tables, Ddl ddl) implements StatementEffect {}

    /** The tables may have changed in a way that the log does not show. */
    record Unknown(Predicate<TableId> tables, String reason) implements StatementEffect {}
}
