# Apply this in each cluster that is pruned, and in its management cluster. It can read no Secret and write nothing.
apiVersion: v1
kind: ServiceAccount
metadata: { name: cloudreap-prune, namespace: default }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: cloudreap-prune }
rules:
  - { apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get] }
  - { apiGroups: [""], resources: [nodes, services], verbs: [list] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list] }
  - { apiGroups: [config.openshift.io], resources: [infrastructures, clusterversions], verbs: [list] }
  - { apiGroups: [machine.openshift.io], resources: [machines], verbs: [list] }
  - { apiGroups: [cluster.x-k8s.io], resources: [clusters, machines, machinepools], verbs: [list] }
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources:
      - azuremachines
      - openstackclusters
      - openstackfloatingippools
      - openstackmachines
      - openstackservers
      - vspheremachines
      - vspherevms
    verbs: [list]
  - apiGroups: [openstack.k-orc.cloud]
    resources: [floatingips, ports, securitygroups, servergroups, servers, trunks, volumes]
    verbs: [list]
  # The rest shows which data is in use or retained. A teardown reads it, also in a sweep, and so do prune --data, audit
  # and explain.
  - { apiGroups: [""], resources: [persistentvolumes, persistentvolumeclaims, pods], verbs: [list] }
  - { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list] }
  - { apiGroups: [batch], resources: [cronjobs], verbs: [list] }
  - { apiGroups: [cns.vmware.com], resources: [cnsvspherevolumemigrations], verbs: [list] }
  - { apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots, volumesnapshotcontents], verbs: [list] }
  - { apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshotcontents], verbs: [list] }
  - { apiGroups: [velero.io], resources: [backups], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: cloudreap-prune }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cloudreap-prune }
subjects:
  - { kind: ServiceAccount, name: cloudreap-prune, namespace: default }
