package io.nificdc.connectors.postgresql.catalog;

import io.nificdc.api.model.RowRange;
import java.util.List;

/**
 * What has to be known of a partition once it has gone. Part of the stored format.
 *
 * @param marks those of the table's marks that tell of its place in the publication
 * @param ranges they hold all its rows, and perhaps others
 */
public record Partition(long id, List<String> marks, List<RowRange> ranges) {}
