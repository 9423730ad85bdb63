# Prometheus rules. For the Prometheus Operator, put `groups` under the `spec` of a PrometheusRule.
# The times suit a pass every 15 minutes.
groups:
  - name: cloudreap
    rules:
      - alert: CloudreapAbsent
        expr: absent(cloudreap_last_pass_timestamp_seconds)
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: No cloudreap reports a pass.
      - alert: CloudreapNotSucceeding
        expr: time() - max by (target) (cloudreap_last_success_timestamp_seconds) > 2 * 3600
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "No pass over {{ $labels.target }} has run to its end for two hours."
      - alert: CloudreapOverLimit
        expr: max by (target) (cloudreap_over_limit) > 0
        labels: { severity: critical }
        annotations:
          summary: "More is due in {{ $labels.target }} than its limits allow, so nothing is destroyed there."
      - alert: CloudreapClustersStuck
        expr: max by (target, state) (cloudreap_sweep_clusters{state=~"blocked|failed|unannounced"}) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Due clusters in {{ $labels.target }} stay {{ $labels.state }}."
      - alert: CloudreapThrottled
        expr: >-
          sum by (target, cloud_service) (increase(cloudreap_throttled_requests_total[1h]))
          / sum by (target, cloud_service) (increase(cloudreap_requests_total[1h])) > 0.2
        for: 1h
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.cloud_service }} in {{ $labels.target }} throttles over a fifth of the requests; lower its rate."
