# Prometheus rules for NiFi's /nifi-api/flow/metrics/prometheus. There a counter is its sum over the last five minutes.
groups:
  - name: nifi-cdc
    rules:
      - alert: CdcTableFailed
        expr: 'nifi_processor_counters{counter_name=~"Seen failed: .*"} > 0'
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.counter_name }}. View State gives the reason.'

      - alert: CdcStreamFailed
        expr: nifi_processor_counters{counter_name="Stream seen failed"} > 0
        labels: {severity: critical}
        annotations:
          summary: The stream has failed permanently. See stream.error in the reader's View State.

      - alert: CdcStreamSilent
        expr: nifi_processor_counters{counter_name="Stream seen silent"} > 0
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: Nothing is being read from the source. See View State of Monitor Replication or Load Kafka Topics.

      - alert: CdcMergesFailing
        expr: nifi_processor_counters{counter_name="Merges seen failing"} > 0
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: Merge Journal is stopped, or the destination takes no merge. See View State of Monitor Replication.

      - alert: CdcSnapshotsFailing
        expr: nifi_processor_counters{counter_name="Snapshots seen failing"} > 0
        for: 6m
        labels: {severity: warning}
        annotations:
          summary: No table is added, healed or compared. See View State of Monitor Replication.

      - alert: CdcCopyDifferent
        expr: nifi_processor_counters{counter_name="Copies seen different"} > 0
        labels: {severity: critical}
        annotations:
          summary: A copy differs from its source. See View State of Monitor Replication.

      - alert: CdcCopyIncomplete
        expr: nifi_processor_counters{counter_name="Copies seen incomplete"} > 0
        labels: {severity: warning}
        annotations:
          summary: A copy is partial, frozen or missing, or has NULL in place of values. See View State of Monitor Replication.

      - alert: CdcCopyBehind
        expr: >
          nifi_processor_counters{counter_name="Copies seen behind"}
          >= ignoring (counter_name) nifi_processor_counters{counter_name="Looks"}
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: A copy has been behind its source for an hour. See View State of Monitor Replication.

      - alert: CdcLag
        # The mean lag in seconds. Keep the limit above Minimum Merge Interval and the longest pause of Merge Task Schedule CRON.
        expr: >
          nifi_processor_counters{counter_name="Lag seconds seen"}
          / ignoring (counter_name) nifi_processor_counters{counter_name="Looks"} > 900
        for: 6m
        labels: {severity: warning}
        annotations:
          summary: 'The copy is {{ $value | humanizeDuration }} behind its source.'

      - alert: CdcTopicLag
        expr: >
          nifi_processor_counters{counter_name="Lag records seen"}
          / ignoring (counter_name) nifi_processor_counters{counter_name="Looks"} > 1000000
        for: 6m
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | humanize }} records of Kafka are not loaded yet.'

      - alert: CdcRetentionAtRisk
        expr: nifi_processor_counters{counter_name="Retention seen at risk"} > 0
        labels: {severity: critical}
        annotations:
          summary: The source may soon discard log that has not been read, or fill its disk with it.

      - alert: CdcPrivacyProblem
        expr: nifi_processor_counters{counter_name="Privacy problems seen"} > 0
        labels: {severity: warning}
        annotations:
          summary: A privacy rule fits nothing, or the copy holds excluded values. See View State of Monitor Replication.

      - alert: CdcStopped
        # None is running, or one is not that ran an hour ago.
        expr: >
          absent(nifi_processor_counters{counter_name="Looks"} > 0)
          or (sum by (processor_id) (nifi_processor_counters{counter_name="Looks"} offset 1h) > 0
            unless sum by (processor_id) (nifi_processor_counters{counter_name="Looks"}) > 0)
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: A connector is not running, or NiFi does not answer.
