# For `promtool test rules`: each alert fires for the sick target, and not for the well one.
rule_files: [../../../deploy/alerts/rules.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'cloudreap_last_pass_timestamp_seconds{target="well"}', values: 0+60x240 }
      - { series: 'cloudreap_last_success_timestamp_seconds{target="well"}', values: 0+60x240 }
      - { series: 'cloudreap_last_success_timestamp_seconds{target="sick"}', values: 0+0x240 }
      - { series: 'cloudreap_over_limit{target="well"}', values: 0+0x240 }
      - { series: 'cloudreap_over_limit{target="sick"}', values: 1+0x240 }
      - { series: 'cloudreap_sweep_clusters{target="well",state="waiting"}', values: 3+0x240 }
      - { series: 'cloudreap_sweep_clusters{target="sick",state="blocked"}', values: 1+0x240 }
      - { series: 'cloudreap_requests_total{target="well",cloud_service="network"}', values: 0+100x240 }
      - { series: 'cloudreap_throttled_requests_total{target="well",cloud_service="network"}', values: 0+1x240 }
      - { series: 'cloudreap_requests_total{target="sick",cloud_service="network"}', values: 0+100x240 }
      - { series: 'cloudreap_throttled_requests_total{target="sick",cloud_service="network"}', values: 0+50x240 }
    promql_expr_test:
      - expr: count by (alertname, target) (ALERTS{alertstate="firing"})
        eval_time: 3h
        exp_samples:
          - { labels: '{alertname="CloudreapNotSucceeding",target="sick"}', value: 1 }
          - { labels: '{alertname="CloudreapOverLimit",target="sick"}', value: 1 }
          - { labels: '{alertname="CloudreapClustersStuck",target="sick"}', value: 1 }
          - { labels: '{alertname="CloudreapThrottled",target="sick"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 7h
        exp_samples:
          - { labels: '{alertname="CloudreapAbsent"}', value: 1 }
