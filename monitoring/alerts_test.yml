# For `promtool test rules`. Each alert must fire for the instance "bad", and not for "good".
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - series: up{job="hermod", instance="bad"}
        values: 0x20
      - series: up{job="hermod", instance="good"}
        values: 1x20
    alert_rule_test:
      - alertname: HermodDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, job: hermod, severity: critical}
            exp_annotations:
              summary: Hermod does not answer

  - interval: 1m
    input_series:
      - series: hermod_source_lag{instance="bad", source="s", partition="0"}
        values: 60000x20
      - series: hermod_source_lag{instance="bad", source="s", partition="1"}
        values: 60000x20
      - series: hermod_source_lag{instance="good", source="s", partition="0"}
        values: 0x14 900000x6
    alert_rule_test:
      - alertname: HermodSourceLagging
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, source: s, severity: warning}
            exp_annotations:
              summary: A source is far behind its topic; see _sources

  - interval: 1m
    input_series:
      - series: hermod_source_partitions{instance="bad", state="failing"}
        values: 2x20
      - series: hermod_source_partitions{instance="good", state="running"}
        values: 2x20
    alert_rule_test:
      - alertname: HermodSourceFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations:
              summary: A source cannot read or write; _sources says why

  - interval: 1m
    input_series:
      - series: hermod_rejected_rows_total{instance="bad", table="t"}
        values: 0+20x20
      - series: hermod_ingested_rows_total{instance="bad", table="t"}
        values: 0+1000x20
      - series: hermod_rejected_rows_total{instance="good", table="t"}
        values: 0+5x20
      - series: hermod_ingested_rows_total{instance="good", table="t"}
        values: 0+1000x20
    alert_rule_test:
      - alertname: HermodRejectingRows
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, table: t, severity: warning}
            exp_annotations:
              summary: Over 1% of a table's rows are rejected; _rejects says why

  - interval: 1m
    input_series:
      - series: hermod_freshness_seconds_bucket{instance="bad", le="5"}
        values: 0+90x20
      - series: hermod_freshness_seconds_bucket{instance="bad", le="10"}
        values: 0+100x20
      - series: hermod_freshness_seconds_bucket{instance="bad", le="+Inf"}
        values: 0+100x20
      - series: hermod_freshness_seconds_bucket{instance="good", le="5"}
        values: 0+100x20
      - series: hermod_freshness_seconds_bucket{instance="good", le="10"}
        values: 0+100x20
      - series: hermod_freshness_seconds_bucket{instance="good", le="+Inf"}
        values: 0+100x20
    alert_rule_test:
      - alertname: HermodRowsStale
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: Rows take over 5 seconds to become visible

  - interval: 1m
    input_series:
      - series: hermod_http_replies_total{instance="bad", status="429"}
        values: 0+5x20
      - series: hermod_http_replies_total{instance="good", status="429"}
        values: 7x20
      - series: hermod_http_replies_total{instance="good", status="200"}
        values: 0+5x20
    alert_rule_test:
      - alertname: HermodRefusingWrites
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, status: "429", severity: warning}
            exp_annotations:
              summary: Writers are turned away for lack of memory, processors or disk

  - interval: 1m
    input_series:
      - series: hermod_failed_jobs_total{instance="bad", kind="flush"}
        values: 0x15 1x5
      - series: hermod_failed_jobs_total{instance="good", kind="flush"}
        values: 0 1x19
    alert_rule_test:
      - alertname: HermodJobsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, kind: flush, severity: warning}
            exp_annotations:
              summary: A background job has failed; _jobs says why

  - interval: 1m
    input_series:
      - series: hermod_disk_free_bytes{instance="bad"}
        values: 9x20
      - series: hermod_disk_size_bytes{instance="bad"}
        values: 100x20
      - series: hermod_disk_free_bytes{instance="good"}
        values: 11x20
      - series: hermod_disk_size_bytes{instance="good"}
        values: 100x20
    alert_rule_test:
      - alertname: HermodDiskAlmostFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations:
              summary: Under 10% of the data directory's disk is free

  - interval: 1m
    input_series:
      - series: process_resident_memory_bytes{instance="bad"}
        values: 110x20
      - series: hermod_memory_limit_bytes{instance="bad"}
        values: 100x20
      - series: process_resident_memory_bytes{instance="good"}
        values: 90x20
      - series: hermod_memory_limit_bytes{instance="good"}
        values: 100x20
    alert_rule_test:
      - alertname: HermodMemoryOverLimit
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: More memory is resident than the memory setting allows
