# Prometheus alert rules for a job named hermod. alerts_test.yml tests them.
groups:
  - name: hermod
    rules:
      - alert: HermodDown
        expr: up{job="hermod"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Hermod does not answer

      - alert: HermodSourceLagging
        expr: sum by (instance, source) (hermod_source_lag) > 100000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A source is far behind its topic; see _sources

      - alert: HermodSourceFailing
        expr: sum by (instance) (hermod_source_partitions{state="failing"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A source cannot read or write; _sources says why

      - alert: HermodRejectingRows
        expr: rate(hermod_rejected_rows_total[5m]) > 0.01 * rate(hermod_ingested_rows_total[5m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of a table's rows are rejected; _rejects says why

      - alert: HermodRowsStale
        expr: histogram_quantile(0.99, rate(hermod_freshness_seconds_bucket[5m])) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Rows take over 5 seconds to become visible

      - alert: HermodRefusingWrites
        expr: rate(hermod_http_replies_total{status=~"429|507"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Writers are turned away for lack of memory, processors or disk

      - alert: HermodJobsFailing
        expr: increase(hermod_failed_jobs_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A background job has failed; _jobs says why

      - alert: HermodDiskAlmostFull
        expr: hermod_disk_free_bytes / hermod_disk_size_bytes < 0.1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Under 10% of the data directory's disk is free

      - alert: HermodMemoryOverLimit
        expr: process_resident_memory_bytes > hermod_memory_limit_bytes
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More memory is resident than the memory setting allows
