package io.nificdc.connectors.postgresql.catalog;

import io.nificdc.api.model.RowRange;
import java.util.List;

/**
 * What must still be known of a partition after it has been detached or dropped. This record is part of the stored
 * format.
 *
 * @param marks those of the table's marks that describe the partition's membership in the publication
 * @param ranges ranges that hold all of the partition's rows, and perhaps others
 */
public record Partition(long id, List<String> marks, List<RowRange> ranges) {}
