# Generated from deploy/chart. Do not edit it; see "The chart and the workflows" in docs/testing.md.
# The times suit a pass every 15 minutes.
groups:
  - name: cloudreap
    rules:
      - alert: CloudreapAbsent
        expr: absent(cloudreap_last_pass_timestamp_seconds)
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: No cloudreap instance is reporting sweep metrics. Check that it is running and being scraped.
      - alert: CloudreapNotSucceeding
        expr: time() - max by (target) (cloudreap_last_success_timestamp_seconds) > 2 * 3600
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "No sweep of {{ $labels.target }} has completed for two hours. Check the log of cloudreap."
      - alert: CloudreapOverLimit
        expr: max by (target) (cloudreap_over_limit) > 0
        labels: { severity: critical }
        annotations:
          summary: "More clusters or orphans are due in {{ $labels.target }} than its limits allow, so they are not deleted. Check them, then raise the limit."
      - alert: CloudreapClustersStuck
        expr: max by (target, state) (cloudreap_sweep_clusters{state=~"blocked|failed|unannounced"}) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Clusters in {{ $labels.target }} are due for deletion, but have been {{ $labels.state }} for an hour. The sweep's report says why."
      - alert: CloudreapThrottled
        expr: >-
          sum by (target, cloud_service) (increase(cloudreap_throttled_requests_total[1h]))
          / sum by (target, cloud_service) (increase(cloudreap_requests_total[1h])) > 0.2
        for: 1h
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.cloud_service }} in {{ $labels.target }} is throttling more than 20% of the requests. Lower the rate for that service in the config."
