// What failed boots and failed deletes leave behind. None of it blocks anything.
import { clusterTag } from '../../../simulators/openstack/producers.ts';
import { type Features, type Scene, stray, volume } from './scene.ts';

/** The unbound port of a machine whose name no other has. */
function unbooted({ seed, own, name, network, portMarks }: Scene) {
  const machine = `${name}-md-0-${seed.unusedId().slice(0, 5)}`;
  const disk = (device: string, what: string) => ({
    name: `${machine}-${device}`,
    description: `${what} for ${machine}`,
  });
  return { machine, disk, port: own(seed.port(network, { ...portMarks(), name: `${machine}-0` })) };
}

const hostless = ({ seed }: Scene) =>
  seed.image({ name: 'gpu', properties: { 'trait:HW_GPU_API_VULKAN': 'required' } }).id;

export const FAILURES: Features = {
  'server that found no host'(scene) {
    const { machine: name, port } = unbooted(scene);
    const server = scene.seed.server({ name, ports: [port], imageRef: hostless(scene) });
    scene.truth.heirs.push({ heir: scene.own(server), parents: [port] });
  },
  'server that found no host, with a root volume'(scene) {
    const { seed, own, truth } = scene;
    const { machine: name, port, disk } = unbooted(scene);
    const rootVolume = own(seed.volume({ ...disk('root', 'Root volume'), imageRef: hostless(scene) }));
    truth.heirs.push({ heir: own(seed.server({ name, ports: [port], rootVolume })), parents: [port] });
  },
  'port and root volume with no server'(scene) {
    const { port, disk } = unbooted(scene);
    scene.truth.heirs.push({ heir: scene.own(scene.seed.volume(disk('root', 'Root volume'))), parents: [port] });
  },
  'user’s server with a failed machine’s name'(scene) {
    const { seed, userSite } = scene;
    const { machine: name, disk } = unbooted(scene);
    seed.server({
      name,
      networks: [{ uuid: userSite.network.id }],
      rootVolume: seed.volume(disk('root', 'Root volume')),
    });
  },
  'ports of a vanished balancer'(scene) {
    const { seed, network } = scene;
    const id = seed.unusedId();
    stray(
      scene,
      seed.port(network, { name: `octavia-lb-${id}`, device_owner: 'Octavia', device_id: `lb-${id}` }),
      seed.port(network, { name: `ovn-lb-vip-${seed.unusedId()}` }),
    );
  },
  'ports of a vanished server'(scene) {
    const { seed, network } = scene;
    const id = seed.unusedId();
    stray(
      scene,
      seed.port(network, { device_owner: 'compute:nova', device_id: id }),
      seed.port(network, { device_owner: 'OpenShiftEgressIP', device_id: `OpenShiftEgressIP_${id}` }),
      seed.port(network, { name: 'kuryr-pool-port', device_owner: 'trunk:subport', device_id: seed.unusedId() }),
    );
  },
  'leaked monitor port'({ seed, own, id }) {
    const network = own(seed.network({ name: 'ns/old-net', tags: [clusterTag(id)] }));
    const name = `ovn-lb-hm-${own(seed.subnet(network)).id}`;
    own(seed.port(network, { name, device_id: name, device_owner: 'ovn-lb-hm:distributed', security_groups: [] }));
  },
  'volume reserved for a vanished server'(scene) {
    const { seed, truth, owner } = scene;
    const reserved = volume(scene);
    seed.reserve(reserved, { id: seed.unusedId() });
    const attachment = truth.tie(owner, reserved, 'attachment_id', reserved.attachment_id);
    truth.keptWith.push([reserved.id, attachment.id]);
    truth.needs.push([reserved.id, attachment.id]);
  },
};
