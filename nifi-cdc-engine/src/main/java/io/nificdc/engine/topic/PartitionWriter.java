package io.nificdc.engine.topic;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.TopicTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Does the work for one partition that blocks on the destination or the broker. Its methods run on worker threads. */
final class PartitionWriter {
    /**
     * An open appender, with the point to resume from and the partition's gaps.
     *
     * @param topicId the topic's id on the broker
     */
    record Opened(
            TopicTable.PartitionAppender appender, String topicId, ResumePoint resumePoint, List<OffsetGap> gaps) {
        boolean lacks(OffsetGap gap) {
            return gaps.stream().noneMatch(known -> known.name().equals(gap.name()));
        }

        /** Stores more gaps, and returns once they are durable in the destination. */
        Opened remember(List<OffsetGap> more) {
            more.forEach(appender.gaps()::remember);
            return new Opened(
                    appender,
                    topicId,
                    resumePoint,
                    Stream.concat(gaps.stream(), more.stream()).toList());
        }

        List<OffsetGap> accepted() {
            return gaps.stream().filter(OffsetGap::accepted).toList();
        }

        List<OffsetGap> unaccepted() {
            return gaps.stream().filter(gap -> !gap.accepted()).toList();
        }
    }

    /**
     * The consumer's finding that the broker's log was truncated.
     *
     * @param topicId the topic id in the rows
     * @param offset where the log was truncated, if the broker has reported that
     */
    record Truncation(String topicId, OptionalLong offset) {}

    private final Partition partition;
    private final TopicTable table;
    private final Broker broker;
    private final TopicSettings settings;
    private @Nullable Opened opened;
    private @Nullable String lastTopicId;
    private boolean closed;

    PartitionWriter(Partition partition, TopicTable table, Broker broker, TopicSettings settings) {
        this.partition = partition;
        this.table = table;
        this.broker = broker;
        this.settings = settings;
    }

    /**
     * Opens an appender, and works out where to resume and which gaps there are.
     *
     * @param own this consumer's latest offset, which may be newer than the one committed for the group
     */
    synchronized Opened open(Optional<Broker.GroupOffset> own, @Nullable Truncation truncation) {
        closeAppender();
        if (closed) {
            throw new UnavailableException("the partition has gone to another consumer");
        }
        String topicId = broker.topicId(partition.topic())
                .orElseThrow(() -> new UnavailableException("the topic does not exist"));
        TopicTable.PartitionAppender appender =
                table.open(partition, topicId, TopicSample.masks(broker, partition.topic()));
        try {
            ResumePoint resumePoint = ResumePoint.of(
                    appender,
                    Stream.concat(own.stream(), broker.groupOffset(settings.group(), partition).stream())
                            .toList(),
                    broker.bounds(partition),
                    settings.reset());
            if ((lastTopicId != null && !lastTopicId.equals(topicId))
                    || (resumePoint.isNew() && appender.hasEarlierTopic() && !appender.hasTopic())) {
                appender.gaps().remember(ResumePoint.recreated(partition, topicId));
            }
            lastTopicId = topicId;
            if (appender.gaps().all().stream().noneMatch(gap -> gap.isCut() && !gap.accepted())) {
                truncationOffset(resumePoint, truncation)
                        .ifPresent(offset -> appender.gaps().remember(resumePoint.cut(partition, offset)));
            }
            if (!acceptNamedGaps(appender, resumePoint)) {
                opened = new Opened(appender, topicId, resumePoint, gapsOf(appender, resumePoint));
                return opened;
            }
        } finally {
            if (opened == null) {
                appender.close();
            }
        }
        // An accepted truncation changes the topic id in the rows, so the partition needs a new appender.
        return open(own, truncation);
    }

    /**
     * Returns where the log was truncated, if records that have been read were lost. If the broker did not report the
     * offset, it is taken to be that of the first record that is newer than the last stored one.
     */
    private OptionalLong truncationOffset(ResumePoint resumePoint, @Nullable Truncation truncation) {
        LastStoredRecord last = resumePoint.last();
        Broker.Bounds bounds = resumePoint.bounds();
        long latest = bounds.end();
        if (truncation != null && truncation.topicId.equals(last.topicId())) {
            if (truncation.offset.isPresent()) {
                // A truncation beyond the records that have been loaded loses none of them.
                return truncation.offset.getAsLong() < resumePoint.offset() ? truncation.offset : OptionalLong.empty();
            }
            latest = Math.min(latest, last.offset());
        } else if (resumePoint.offset() <= bounds.end()) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(
                last.millis().isEmpty()
                        ? latest
                        : Math.min(
                                latest,
                                broker.firstOffsetAfter(partition, last.millis().getAsLong())
                                        .orElse(latest)));
    }

    /** Accepts the gaps that the user has named, and returns false if there were none. */
    private boolean acceptNamedGaps(TopicTable.PartitionAppender appender, ResumePoint resumePoint) {
        List<OffsetGap> named = gapsOf(appender, resumePoint).stream()
                .filter(gap -> !gap.accepted() && gap.isAmong(settings.acceptedGaps()))
                .toList();
        named.forEach(gap -> appender.gaps().remember(gap.accept()));
        return !named.isEmpty();
    }

    /** Returns all gaps. A gap of deleted offsets is stored only once it is accepted, because it grows until then. */
    private List<OffsetGap> gapsOf(TopicTable.PartitionAppender appender, ResumePoint resumePoint) {
        List<OffsetGap> all = new ArrayList<>(appender.gaps().all());
        resumePoint
                .deleted(partition)
                .filter(deleted -> all.stream().noneMatch(gap -> gap.name().equals(deleted.name())))
                .ifPresent(all::add);
        return all;
    }

    /**
     * Appends the rows, and returns the gaps that the destination has caused by dropping rows. A consumer continues at
     * the same offset in a recreated topic, so the topic's id is checked here, after the records were read.
     */
    synchronized List<OffsetGap> append(FlushBuffer flushBuffer) {
        Opened current = opened;
        if (current == null
                || broker.topicId(partition.topic())
                        .filter(id -> !id.equals(current.topicId))
                        .isPresent()) {
            throw new UnavailableException("the topic has been created again");
        }
        current.appender.append(flushBuffer.parts());
        return current.appender.gaps().all().stream()
                .filter(gap -> !gap.accepted())
                .toList();
    }

    synchronized void close() {
        closed = true;
        closeAppender();
        table.release(partition);
    }

    private void closeAppender() {
        Opened last = opened;
        opened = null;
        if (last != null) {
            last.appender.close();
        }
    }
}
