package io.nificdc.connectors.mysql.ddl;

import io.nificdc.core.model.TableId;
import java.util.List;
import java.util.Optional;

/** What only the server can say about a statement in its log. */
public interface ServerQuestions {
    /** Empty if the server does not know the zone. */
    Optional<String> toUtc(String local, String zone);

    /** Whether it is certain that a write to these tables, logged at the offset, reached no other through a view, a trigger or a function. */
    boolean writesStayIn(List<TableId> tables, long offset);
}
