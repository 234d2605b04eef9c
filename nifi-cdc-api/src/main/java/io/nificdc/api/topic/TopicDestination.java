package io.nificdc.api.topic;

import io.nificdc.api.model.TableId;

/** The destination that topics are loaded into. Its methods only create objects, and do not connect. */
public interface TopicDestination {
    TopicTable table(TableId name, boolean schematized);

    TopicStatusView statusView(String group);
}
