# Puts cloudreap into the uninstall Jobs that Hive makes. See docs/hive.md.
# On Kubernetes 1.36 and later, write v1 for v1beta1, here and in bindings.yaml.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: cloudreap-deprovision
spec:
  # Hive tries again if a Job is refused. Letting it through would run Hive's destroyer in place of a shadow run.
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector:
      matchLabels:
        hive.openshift.io/uninstall: "true"
    resourceRules:
      - { apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs] }
  matchConditions:
    # No argument names the cloud, but each cloud's Job has a volume of its own.
    - name: openstack-azure-or-vsphere
      expression: >-
        object.spec.template.spec.?volumes.orValue([]).exists(volume,
          volume.name in ['openstack', 'azure', 'vsphere-creds'])
    - name: runs-hiveutil
      expression: object.spec.template.spec.containers[0].?command.orValue([]) == ['/usr/bin/hiveutil']
  variables:
    # Your build of the Dockerfile.
    - name: image
      expression: "'cloudreap'"
    # YAML for every Job, such as 'azure: {skip: [graph]}'.
    - name: settings
      expression: "'{}'"
    # Any value of the label but "live" is a shadow run, so that a typing error deletes nothing.
    - name: shadow
      expression: >-
        has(namespaceObject.metadata.labels)
        && 'cloudreap-deprovision' in namespaceObject.metadata.labels
        && namespaceObject.metadata.labels['cloudreap-deprovision'] != 'live'
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |-
          [
            JSONPatch{op: 'replace', path: '/spec/template/spec/containers/0/image', value: variables.image},
            JSONPatch{op: 'replace', path: '/spec/template/spec/containers/0/command',
              value: ['node', '/app/dist/src/main.js']},
            JSONPatch{op: 'add', path: '/spec/template/spec/containers/0/env/-',
              value: {'name': 'CLOUDREAP_SETTINGS', 'value': string(variables.settings)}},
            JSONPatch{op: 'add', path: '/spec/template/spec/containers/0/env/-',
              value: {'name': 'CLOUDREAP_SHADOW', 'value': string(variables.shadow)}},
            JSONPatch{op: 'add', path: '/spec/template/spec/containers/0/securityContext',
              value: {'readOnlyRootFilesystem': true, 'runAsNonRoot': true, 'allowPrivilegeEscalation': false}},
            JSONPatch{op: 'add', path: '/spec/template/spec/containers/0/securityContext/capabilities',
              value: {'drop': ['ALL']}}
          ]
