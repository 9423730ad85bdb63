# Generated from deploy/chart. Do not edit it; see "The chart and the workflows" in docs/testing.md.
groups:
  - name: cloudreap-controller
    rules:
      - alert: CloudreapControllerAbsent
        expr: absent(cloudreap_controller_leader == 1)
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: No cloudreap controller is working, so its finalizer blocks the deletion of clusters. Check that it is running and being scraped.
      - alert: CloudreapCleanupBlocked
        # The reason is left out, so that the time does not start again when it changes.
        expr: max by (cluster_namespace, cluster) (cloudreap_controller_cleanup_blocked) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The deletion of {{ $labels.cluster_namespace }}/{{ $labels.cluster }} has been waiting for cloudreap for 30 minutes. The Events of its infrastructure cluster say why."
      - alert: CloudreapRecordFailing
        expr: max by (cluster_namespace, cluster) (cloudreap_controller_record_failing) > 0
        for: 6h
        labels: { severity: info }
        annotations:
          summary: "cloudreap has not been able to read the API of {{ $labels.cluster_namespace }}/{{ $labels.cluster }} for six hours, so its record of that cluster's volumes is out of date."
