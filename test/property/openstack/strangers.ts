// Clusters of tools that are not torn down. Only what their controllers made can go, once no machine is left.
import fc from 'fast-check';
import type { Seed } from '../../../simulators/openstack/index.ts';
import { seedPersistentVolume, seedSite } from '../../../simulators/openstack/producers.ts';
import type { Truth } from './truth.ts';

const TOOLS = {
  kOps: (id = 'shop.k8s.local') => ({
    id,
    metadata: { k8s: id, KubernetesCluster: id },
    tags: [`KubernetesCluster=${id}`],
  }),
  Gardener: (id = 'shoot--web--shop') => ({
    id,
    metadata: { [`kubernetes.io-cluster-${id}`]: '1' },
    tags: [`kubernetes.io-cluster-${id}`],
  }),
  Kubermatic: (id = 'q8r7tx2x4z') => ({ id, metadata: { 'kubernetes-cluster': id }, tags: [] }),
};

export const strangers = fc.record({
  tool: fc.constantFrom('kOps', 'Gardener', 'Kubermatic'),
  machines: fc.nat(2),
  isTarget: fc.nat(3).map((roll) => roll === 3),
});

export function buildStranger(seed: Seed, truth: Truth, spec: { tool: keyof typeof TOOLS; machines: number }) {
  const { id, metadata, tags } = TOOLS[spec.tool]();
  const { network, subnet } = seedSite(seed, { network: id, subnet: id, router: id });
  for (let index = 0; index < spec.machines; index++) {
    const name = `nodes-${index}`;
    seed.server({ name, metadata, ports: [seed.port(network, { name: `port-${name}`, tags })] });
    truth.unproven.push((cluster) => cluster === id);
  }
  truth.data.add(truth.own(seedPersistentVolume(seed, id, 'pvc-3f2a9c1e'), id).id);
  const name = `kube_service_${id}_shop_web`;
  truth.own(seed.loadBalancer(subnet, { name, tags: [name] }), id);
  return id;
}
