import { randomUUID } from 'node:crypto';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { csi } from '../../simulators/kubernetes/objects.ts';
import { Front } from '../../simulators/shared/server.ts';
import { classify, LOGIN, readSoapMethod, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { buildBiosUuid } from '../../simulators/vsphere/state.ts';
import { type Cloud, MINUTE, type Project } from './table-cloud.ts';

const formatAgo = (ageMs: number) => new Date(Date.now() - ageMs).toISOString();

function openVCenter(vcenter: SimulatedVCenter): Project {
  const { state } = vcenter;
  const tags = new Map<string, string>();
  function attachClusterTag(cluster: string, object: string): string {
    if (!tags.has(cluster)) tags.set(cluster, state.tag(cluster, state.category(`openshift-${cluster}`)));
    state.attachTag(tags.get(cluster), object);
    return object;
  }
  function addTemplate(cluster: string, name: string, ageMs: number, folder?: string): string {
    return attachClusterTag(cluster, state.vm(name, { folder, template: true, createdAt: formatAgo(ageMs) }));
  }
  return {
    flags: [],
    addInfrastructure(cluster, ageMs) {
      const location = attachClusterTag(cluster, state.folder(cluster));
      const name = `${cluster}-rhcos-zone1`;
      return { base: { id: addTemplate(cluster, name, ageMs, location), name }, location };
    },
    startInstall(cluster) {
      addTemplate(cluster, `${cluster}-rhcos-zone2`, MINUTE);
    },
    addControllerResources(cluster, ageMs) {
      // The storage operator makes the tag if no installer has, and puts it on the datastore.
      attachClusterTag(cluster, state.datastore);
      const createdAt = formatAgo(ageMs);
      const policy = state.policy(`openshift-storage-policy-${cluster}`, createdAt);
      return state.volume(`pvc-${cluster}`, { clusters: [cluster], policy, createdAt });
    },
    addMachine(name, { cluster, location: folder, power, ageMs }) {
      const createdAt = formatAgo(ageMs);
      const id = state.vm(name, { folder, createdAt, power: power === 'running' ? 'poweredOn' : 'poweredOff' });
      if (cluster) attachClusterTag(cluster, id);
      return { id, name };
    },
    addVolume: (name, controllerName, ageMs) =>
      state.volume(name, { clusters: [controllerName], createdAt: formatAgo(ageMs) }),
    addSnapshot(volume) {
      const id = state.volumeSnapshot(`snapshot-${randomUUID()}`, volume);
      return { id, handle: `${volume}+${id}` };
    },
    addController: (volume, name) => void state.volumes.get(volume).clusters.push(name),
    attachFile: (file, machine) => state.attachDisk(machine, file),
    readTag: (volume, key) => state.volumes.get(volume)?.labels?.[key],
    attachVolume: (volume, machine) => state.attachVolume(machine, volume),
    removeMachine: (machine) => state.destroy(machine),
    setTag(resource, key, value) {
      const volume = state.volumes.get(resource);
      if (volume) {
        const { [key]: _old, ...labels } = volume.labels ?? {};
        volume.labels = value === undefined ? labels : { ...labels, [key]: value };
      } else if (state.categories.has(resource)) {
        const words = (state.descriptions.get(resource) ?? '').split(' ').filter((word) => !word.startsWith(`${key}=`));
        state.descriptions.set(resource, [...words, ...(value === undefined ? [] : [`${key}=${value}`])].join(' '));
      } else if (value === undefined) state.entities.get(resource)?.attributes.delete(key);
      else state.setAttribute(resource, key, value);
    },
    setAge(resource, ageMs) {
      const dated = state.entities.get(resource)?.vm ?? state.policies.get(resource) ?? state.volumes.get(resource);
      if (dated) dated.createdAt = formatAgo(ageMs);
    },
    listIds() {
      vcenter.advance();
      return new Set(state.snapshot().keys());
    },
    describeVolume: (volume) => csi('csi.vsphere.vmware.com', volume),
  };
}

/** vSphere has no projects. The nearest thing is a target with several vCenters. */
export const VSPHERE: Cloud = {
  title: 'vSphere',
  entry: vsphere,
  hasNetworks: false,
  simulate(projectCount) {
    const hosts = Array.from({ length: projectCount }, (_, index) => `vc${index}.test`);
    const vcenters = new Map(hosts.map((host) => [host, new SimulatedVCenter()]));
    return {
      front: new Front({ classify, handle: (request) => vcenters.get(request.url.host).handle(request) }),
      projects: [...vcenters.values()].map(openVCenter),
      env: { GOVC_USERNAME: LOGIN.username, GOVC_PASSWORD: LOGIN.password },
      flags: hosts.flatMap((host) => ['--vcenter', host]),
      target: { vcenter: hosts },
    };
  },
  isListing(listing, exchange) {
    if (listing === 'machines') return exchange.body.includes('TraversalSpec');
    if (listing === 'volumes') return readSoapMethod(exchange) === 'CnsQueryVolume';
    return exchange.service === 'tags' && !exchange.url.pathname.endsWith('/session');
  },
  detaches: (exchange) => /^(ReconfigVM|DetachDisk)_Task$/.test(readSoapMethod(exchange) ?? ''),
  deletesMachine: (exchange, machine) =>
    readSoapMethod(exchange) === 'Destroy_Task' && exchange.body.includes(`>${machine}<`),
  providerIdOf: (machine) => `vsphere://${buildBiosUuid(machine)}`,
};
