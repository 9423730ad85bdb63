# Where the policy applies. Everywhere else, Hive's own destroyer runs.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: cloudreap-deprovision-namespaces
spec:
  policyName: cloudreap-deprovision
  matchResources:
    namespaceSelector:
      matchExpressions:
        - { key: cloudreap-deprovision, operator: Exists }
        - { key: cloudreap-deprovision, operator: NotIn, values: ["off"] }
---
# A pool makes a namespace for each cluster. A namespace's own label outranks its pool.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: cloudreap-deprovision-pools
spec:
  policyName: cloudreap-deprovision
  matchResources:
    namespaceSelector:
      matchExpressions:
        # For every pool, write "operator: Exists" and no values.
        - { key: hive.openshift.io/cluster-pool-name, operator: In, values: [name-your-pools-here] }
        - { key: cloudreap-deprovision, operator: DoesNotExist }
