import type { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import { CINDER_CLUSTER, clusterTag, MANILA_CLUSTER, seedSite } from '../../../simulators/openstack/producers.ts';
import type { ResourceReport } from '../../../src/index.ts';
import { type Changer, NEWCOMER } from '../harness/changes.ts';
import { carrierOf } from './truth.ts';

/** Not our stamp's key, since a stamp that is under way would overwrite it. */
const CLUSTER_KEYS = {
  volume: CINDER_CLUSTER,
  snapshot: CINDER_CLUSTER,
  backup: CINDER_CLUSTER,
  share: MANILA_CLUSTER,
  // No producer marks one, and none is ever stamped.
  'share-snapshot': 'cloudreap-cluster',
  container: 'Openshiftclusterid',
};

export function changerOf(cloud: SimulatedOpenStack): Changer {
  const seed = cloud.seed();
  const elsewhere = () => seedSite(seed, { network: 'late', subnet: 'late', router: 'late' }).network;
  const foreignServer = (input = {}, ports = [seed.port(elsewhere())]) =>
    seed.server({ name: 'late', ports, ...input });

  /** What the cloud makes for a carrier takes no marks of people's. */
  function rowOf({ kind, id }: ResourceReport) {
    const table = kind.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    const row = cloud.tables[table]?.get(kind === 'container' ? `${cloud.user().project.id}/${id}` : id);
    return row && !carrierOf(cloud.tables, table, row) && !row.device_id?.startsWith('ovn-lb-hm-') ? row : undefined;
  }

  const mark = (key: string, value: string) => (resource: ResourceReport) => {
    const row = rowOf(resource);
    if (!row || /^(listener|server-group)$/.test(resource.kind)) return undefined;
    if (row.tags) row.tags = [...row.tags, `${key}=${value}`];
    else row.metadata = { ...row.metadata, [key]: value };
    if (row.revision_number !== undefined) row.revision_number++;
    return [row.id];
  };

  const users = {
    port: (port) => !port.device_id && !port.device_owner && isPlain(port) && foreignServer({}, [port]),
    network: (network) =>
      cloud.tables.subnet.first('network_id', network.id) && foreignServer({}, [seed.port(network)]),
    'security-group': ({ id }) => foreignServer({}, [seed.port(elsewhere(), { security_groups: [id] })]),
    'server-group': ({ id }) => foreignServer({ group: id }),
    image: ({ id }) => foreignServer({ imageRef: id }),
    volume(volume) {
      if (volume.status !== 'available') return undefined;
      const server = foreignServer();
      seed.attach(volume, server);
      return server;
    },
    'floating-ip'(address) {
      if (address.port_id || cloud.tables.portForwarding.all().length) return undefined;
      const port = seed.port(elsewhere());
      cloud.tables.floatingIp.update(address, { port_id: port.id, revision_number: address.revision_number + 1 });
      return foreignServer({}, [port]);
    },
  };
  const isPlain = ({ id }) => !cloud.tables.trunk.first('port_id', id) && !cloud.tables.trunk.first('subport', id);

  return {
    'keep mark': mark('cloudreap-keep', 'true'),
    "another cluster's mark": (resource) =>
      mark(CLUSTER_KEYS[resource.kind] ?? 'openshiftClusterID', NEWCOMER)(resource),
    lock(resource) {
      const [row, lock] = [
        rowOf(resource),
        { server: { locked_by: 'owner' }, image: { protected: true } }[resource.kind],
      ];
      return row && lock && [Object.assign(row, lock).id];
    },
    'foreign user'(resource) {
      const row = rowOf(resource);
      const server = row && users[resource.kind]?.(row);
      return server
        ? [row.id, server.id, ...cloud.tables.port.by('device_id', server.id).map(({ id }) => id)]
        : undefined;
    },
    'made again'(resource) {
      const { kind, name } = resource;
      const row = rowOf(resource);
      if (row && kind === 'security-group') return [seed.securityGroup({ name, tags: [clusterTag(NEWCOMER)] }).id];
      if (!row || kind !== 'container') return undefined;
      // A container's name is its id.
      cloud.tables.container.delete(row);
      return [seed.container({ name, metadata: { Openshiftclusterid: NEWCOMER }, objects: ['theirs'] }).id];
    },
  };
}
