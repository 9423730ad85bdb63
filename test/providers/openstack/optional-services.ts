// What audits, prunes and an admin's commands do with DNS, stacks, credentials and holders. Each runs on the lab too.
import { expect } from 'vitest';
import { clusterTag } from '../../../simulators/openstack/producers.ts';
import { command, expectExit } from '../../prune/support.ts';
import { pause } from '../../support/virtual-clock.ts';
import type { Backend } from './support/backend.ts';
import { ClusterBuilder, installerFields } from './support/cluster-builder.ts';
import { inventory } from './support/inventory.ts';
import { A } from './support/scenario.ts';
import type { Session } from './support/session.ts';

const ADDRESS = '203.0.113.9';
const VOLUME = { type: 'OS::Cinder::Volume', properties: { size: 1 } };

const listNames = (entries: { kind: string; name: string }[]) =>
  entries.map(({ kind, name }) => `${kind} ${name}`).sort();

async function run({ provider, authUrl }: Backend, user: Session, ...argv: string[]) {
  const result = await command(argv, { env: user.env(authUrl), providers: [provider] });
  expectExit(result, 0);
  return result.report;
}

export const optionalServiceCases: Record<string, (backend: Backend) => Promise<void>> = {
  async 'an audit lists the expired credentials, and only a prune of that kind deletes them'(backend) {
    const { member } = backend;
    const make = new ClusterBuilder(member, backend.fixtures);
    const expiry = (ms: number) => ({ expires_at: new Date(Date.now() + ms).toISOString().slice(0, 19) });
    const expired = await make.credential('expired', expiry(15_000));
    const others = [
      await make.credential('valid', expiry(86_400_000)),
      await make.credential('unlimited'),
      await make.keyPair('laptop'),
    ];
    await pause(16_000);
    const { unowned, untagged, groups } = await run(backend, member, 'audit');
    expect(unowned).toMatchObject([{ id: expired.id, evidence: [expect.stringMatching(/^it expired on \d{4}-/)] }]);
    expect([untagged, groups]).toEqual([[], []]);
    await run(backend, member, 'prune', '--unowned', '--kind', 'application-credential', '--older-than', '0', '--yes');
    const left = await inventory(member);
    expect([expired, ...others].map(({ id }) => left.has(id))).toEqual([false, true, true, true]);
  },

  async "an audit finds what is idle, and a prune leaves a stack's idle part alone"(backend) {
    const { member } = backend;
    const make = new ClusterBuilder(member, backend.fixtures);
    const [idleZone, usedZone] = [await make.zone('idle-'), await make.zone('used-')];
    await make.record(usedZone, 'www', 'A', [ADDRESS]);
    await make.stack('idle', { net: { type: 'OS::Neutron::Net', properties: { name: 'idle' } } });
    const { parts } = await make.stack('used', {
      net: { type: 'OS::Neutron::Net' },
      subnet: {
        type: 'OS::Neutron::Subnet',
        properties: { network_id: { get_resource: 'net' }, cidr: '10.252.0.0/24' },
      },
      spare: {
        type: 'OS::Neutron::Port',
        depends_on: 'subnet',
        properties: { name: 'spare', network_id: { get_resource: 'net' } },
      },
    });
    await make.server('used', [await make.port('used', parts.net)]);
    await make.shareNetwork('idle', [{ ...parts.net, subnet: parts.subnet }]);
    await make.volumeGroup('idle');
    await make.vpnEndpointGroup('idle', 'cidr', ['192.168.0.0/24']);
    expect(listNames((await run(backend, member, 'audit')).unowned)).toEqual([
      `dns-zone ${idleZone.name}`,
      'network idle',
      'port spare',
      'share-network idle',
      'stack idle',
      'volume-group idle',
      'vpn-endpoint-group idle',
    ]);
    await pause(2000);
    const { resources } = await run(
      backend,
      member,
      'prune',
      '--unowned',
      '--kind',
      'port',
      '--older-than',
      '0',
      '--yes',
    );
    expect(resources).toMatchObject([{ name: 'spare', reason: expect.stringContaining('stack used') }]);
    expect((await inventory(member)).has(parts.spare.id)).toBe(true);
  },

  async "a running cluster does not leak the user's record or key pair"(backend) {
    const make = new ClusterBuilder(backend.member, backend.fixtures);
    const { port } = await make.machine(A, `${A}-master-0`, await make.network(`${A}-openshift`, installerFields(A)));
    await make.record(await make.zone(), 'www', 'A', [port.fixed_ips[0].ip_address]);
    await make.keyPair(`${A}-key`);
    expect(await run(backend, backend.member, 'audit', '--fail-on-leaks')).toMatchObject({ leaks: [], notes: [] });
  },

  async "an admin without a role in the project deletes the cluster's records, stack, group and transfer there"(
    backend,
  ) {
    const neighbour = await backend.neighbour();
    const build = async (session: Session) => {
      const make = new ClusterBuilder(session, backend.fixtures);
      const group = await make.volumeGroup('etcd');
      const network = await make.network(`${A}-openshift`, installerFields(A));
      const offered = await make.persistentVolume(A);
      return [
        ...(await make.externalDns(await make.zone(), 'shop', ADDRESS, A)),
        await make.stack('platform', { data: VOLUME }, { tags: [clusterTag(A)] }),
        await make.shareNetwork('nfs', [network]),
        await make.persistentVolume(A, group.member),
        await make.transfer(`cloudreap-cluster=${A}`, offered),
        group,
        offered,
      ];
    };
    const [theirs, ours] = await Promise.all([build(neighbour), build(backend.member)]);
    const admin = await backend.admin();
    const flags = ['--project', neighbour.projectId, '--skip', 'swift', '--skip', 'barbican'];
    expect(await run(backend, admin, 'destroy', '--cluster-id', A, ...flags, '--yes')).toMatchObject({
      notes: expect.not.arrayContaining([expect.stringContaining('cannot list')]),
    });
    const left = await inventory(neighbour, backend.member);
    expect([theirs.filter(({ id }) => left.has(id)), ours.filter(({ id }) => !left.has(id))]).toEqual([[], []]);
  },
};
