// A producer is one file. Kinds and scans ask the list of producers, and spell no producer's marks themselves.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';

const PROVIDERS = fileURLToPath(new URL('../../providers', import.meta.url));

/** A telling part of each tag, description and name pattern, in lower case. Add those of a new producer. */
const MARKS = {
  openstack: [
    'openshiftclusterid',
    'created by openshift',
    'primaryclusternetwork',
    'dual-stack-vips',
    'bootstrap',
    'master',
    'external-router',
    'machine-api',
    'cluster-api',
    'k8s-cluster',
    'control-plane',
    'additional block device',
    'kuryr',
    'kube_service_',
    'kube_ingress_',
    'kubernetes external service',
    'lb-sg-',
    'csi.openstack.org',
    'cinder csi',
    'dynamic-pvc',
    'egressip',
    'image-registry',
    'kubernetescluster',
    'kubernetes.io-cluster',
    'kubernetes-cluster',
    'rancher',
    'kubespray',
    'shoot--',
    'heritage=',
    'prow_cluster_name',
    'magnum cluster',
  ],
  azure: [
    'kubernetes.io_cluster',
    'cluster-api-provider-azure',
    'k8s-azure-',
    'kubernetes.io-created-for',
    'master',
    'aks-managed-',
    'microsoft.containerservice',
    'openshiftclusters',
    'karpenter',
    'rancher',
  ],
  vsphere: ['openshift-', 'rhcos', 'master', 'dynamic-pvc', 'vcls', 'com.vmware.vcenter.wcp'],
};

/** Its text in lower case, without comments, imports, and the backslashes of regular expressions. */
function readCode(path: string): string {
  const text = readFileSync(path, 'utf8').replace(/\/\*\*[\s\S]*?\*\/|^\s*\/\/.*|from '.*';$/gm, '');
  return text.replaceAll('\\', '').toLowerCase();
}

describe.each(Object.entries(MARKS))('on %s', (cloud, marks) => {
  const root = join(PROVIDERS, cloud);
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  const code = new Map(files.map((file) => [file, readCode(join(root, file))]));
  const producerFiles = files.filter((file) => file.startsWith('producers'));
  const listSpellers = (mark: string) => files.filter((file) => code.get(file)?.includes(mark));

  it.each(marks)('only files in producers/ spell %s', (mark) => {
    const spellers = listSpellers(mark);
    expect(spellers).not.toEqual([]);
    expect(spellers.filter((file) => !producerFiles.includes(file))).toEqual([]);
  });

  it('the list has every producer, and each links to its source', async () => {
    const list = Object.values(await import(join(root, 'producers/index.ts'))).flat();
    const definitions = producerFiles.filter((file) => /^export const \w+: producer = /m.test(code.get(file) ?? ''));
    expect(list).toEqual(definitions.map(() => expect.objectContaining({ source: expect.stringMatching(/^https:/) })));
  });
});
