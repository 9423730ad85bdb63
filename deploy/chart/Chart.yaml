apiVersion: v2
name: cloudreap
description: Deletes what OpenShift and Cluster API clusters leave in OpenStack, Azure and vSphere
type: application
# Both versions are that of package.json.
version: 0.3.0
appVersion: "0.3.0"
kubeVersion: ">=1.27.0-0"
keywords: [openshift, cluster-api, openstack, azure, vsphere, cleanup]
annotations:
  licenses: Apache-2.0
