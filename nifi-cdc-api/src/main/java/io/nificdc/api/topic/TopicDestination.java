package io.nificdc.api.topic;

import io.nificdc.api.model.TableId;

/** Where topics are loaded. */
public interface TopicDestination {
    /** Connects to nothing yet. */
    TopicTable table(TableId name, boolean schematized);

    /** Connects to nothing yet. */
    TopicStatusView statusView(String group);
}
