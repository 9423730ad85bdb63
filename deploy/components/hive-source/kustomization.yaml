# Lets a sweep read the live source "hive: {}". List this folder under "components" in your overlay.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
