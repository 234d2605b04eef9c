package io.nificdc.engine.topic;

import io.nificdc.api.health.Reporter;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.RecordFormat;
import io.nificdc.api.topic.Subscription;
import io.nificdc.engine.runtime.CounterBuffer;
import java.time.InstantSource;
import java.util.function.Consumer;

/** What all partitions of one consumer share. */
record ConsumerContext(
        Broker broker,
        Subscription subscription,
        RecordFormat format,
        TopicSettings settings,
        FlushExecutor workers,
        PartitionWarnings warnings,
        TopicStatusWriter statusWriter,
        Reporter reporter,
        CounterBuffer counts,
        InstantSource clock,
        Consumer<TopicLoader.CompletedFlush> flushListener) {}
