# For `promtool test rules`: each alert fires for the sick cluster, and a standby replica alone counts as no controller.
rule_files: [../../../deploy/alerts/controller.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'cloudreap_controller_leader{pod="leader"}', values: 1+0x420 }
      - { series: 'cloudreap_controller_leader{pod="standby"}', values: 0+0x480 }
      - { series: 'cloudreap_controller_cleanup_blocked{cluster_namespace="a",cluster="sick",reason="login"}', values: _x380 1+0x20 }
      - { series: 'cloudreap_controller_cleanup_blocked{cluster_namespace="a",cluster="sick",reason="blocked"}', values: _x400 1+0x20 }
      - { series: 'cloudreap_controller_cleanup_blocked{cluster_namespace="a",cluster="slow",reason="blocked"}', values: _x410 1+0x10 }
      - { series: 'cloudreap_controller_record_failing{cluster_namespace="a",cluster="sick"}', values: 1+0x420 }
      - { series: 'cloudreap_controller_record_failing{cluster_namespace="a",cluster="well"}', values: 0+0x420 }
    promql_expr_test:
      - expr: count by (alertname, cluster) (ALERTS{alertstate="firing"})
        eval_time: 7h
        exp_samples:
          - { labels: '{alertname="CloudreapCleanupBlocked",cluster="sick"}', value: 1 }
          - { labels: '{alertname="CloudreapRecordFailing",cluster="sick"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8h
        exp_samples:
          - { labels: '{alertname="CloudreapControllerAbsent"}', value: 1 }
