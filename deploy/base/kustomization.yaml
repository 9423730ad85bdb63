# What the CronJob and the Deployment share. Apply one of those, not this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: cloudreap
resources:
  - namespace.yaml
  - rbac.yaml
configMapGenerator:
  - name: cloudreap-config
    files:
      - config.yaml
    options:
      # The service account may update ConfigMaps, and must not be able to change its own policy.
      immutable: true
