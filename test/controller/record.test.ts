import { randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { upstreamNode } from '../../simulators/kubernetes/objects.ts';
import { kubeconfigFor } from '../../simulators/kubernetes/server.ts';
import { encodeRecord, MAX_RECORD_LENGTH, readRecord } from '../../src/controller/record.ts';
import { pause } from '../support/virtual-clock.ts';
import { secret } from './objects.ts';
import { check, CLOUDS, type Cluster, MINUTE, type World } from './world.ts';

const open = CLOUDS.vSphere;
const pack = (text: string) => gzipSync(text).toString('base64');
const read = (text: string) =>
  readRecord({
    infra: { metadata: { annotations: { 'cloudreap-record': text } } },
    cluster: { metadata: { namespace: 'team1', name: 'demo' } },
  } as any);

/** This takes two pauses, since the virtual clock would take a single one for a deadline, and wait in real time. */
async function outdateRecord() {
  await pause(13 * MINUTE);
  await pause(13 * MINUTE);
}

async function expectVolumeKept(world: World, demo: Cluster) {
  await demo.delete();
  expect(await world.listDeletedBy(() => world.once())).toEqual([]);
}

// Management clusters hold records in this format. Never edit this text.
it('reads version 1', () => {
  const text = `{"version":1,"cluster":"team1/demo","uid":"u","isComplete":true,"referrers":[{"type":"volume","object":
    "PersistentVolume a","ids":["v"],"words":[],"retains":false,"isProvisioned":true}],"nodes":["openstack:///s"],
    "cloud":{"basis":"0","place":{"id":"p","label":"P"},"serviceNames":["demo"],"volumeNames":["demo"]},
    "protections":[{"type":"extension","until":"2030-01-01T00:00:00Z","seenAt":"2029-01-01T00:00:00Z","resources":["r"]},
    {"type":"keep","resources":[],"unkept":["r"]}]}`;
  expect(read(pack(text))).toEqual(JSON.parse(text));
});

it('leaves out deletable volumes first when the annotation is full', () => {
  const referrers = Array.from({ length: 4000 }, (_, index) => ({
    type: 'volume' as const,
    object: `PersistentVolume pvc-${randomUUID()}`,
    ids: [randomUUID()],
    words: [],
    retains: index % 10 === 0,
  }));
  const { text, omitted } = encodeRecord({ version: 1, cluster: 'team1/demo', isComplete: true, referrers, nodes: [] });
  const stored = read(text).referrers;
  expect([text.length <= MAX_RECORD_LENGTH, stored.length + omitted, stored.length > 2000]).toEqual([true, 4000, true]);
  expect([omitted > 0, stored.filter(({ retains }) => retains).length]).toEqual([true, 400]);
});

it.each(['not base64', pack('{"version":2}'), pack(' '.repeat(5 * 2 ** 20))])('refuses a bad record (%#)', (text) => {
  expect(() => read(text)).toThrow('is damaged, or was written by a later release');
});

check('a record that cannot be read is not overwritten, and blocks the cleanup', open, async (world) => {
  const demo = await world.addCluster();
  const text = pack('{"version":2}');
  demo.annotate({ 'cloudreap-record': text });
  await world.once(1);
  await demo.delete();
  expect(await world.listDeletedBy(() => world.once(1))).toEqual([]);
  expect(world.management.get(demo.infra).metadata.annotations['cloudreap-record']).toBe(text);
});

check('a volume whose PersistentVolume was taken away is kept', open, async (world) => {
  const demo = await world.addCluster();
  await world.once();
  for (const object of demo.estate.workload.slice(1)) demo.api.remove(object);
  await world.once();
  await expectVolumeKept(world, demo);
  expect(await world.cloud.readKeepTag(demo.estate.retained)).toBe('retained');
});

check('a failed read loses nothing that was recorded', open, async (world) => {
  const demo = await world.addCluster();
  await world.once();
  demo.apiFront.middleware.push(async ({ url }, next) =>
    url.pathname.endsWith('/persistentvolumes') ? { status: 403, body: '{}' } : next(),
  );
  expect((await world.once(1)).stdout).toContain('RecordFailed');
  await demo.delete();
  expect(await world.listDeletedBy(() => world.once())).toEqual(demo.leftovers);
});

check('keeps a volume that became Retain while the controller was down, and says why', open, async (world) => {
  const demo = await world.addCluster();
  await world.once();
  await outdateRecord();
  demo.setPolicy(demo.estate.volume, 'Retain');
  demo.finishProvider();
  await expectVolumeKept(world, demo);
  expect([demo.exists, demo.events]).toEqual([false, expect.stringMatching(/CleanupFinished: .*may have changed/)]);
});

check('a later read renews the record, and a slow deletion does not outdate it', open, async (world) => {
  const demo = await world.addCluster();
  await world.once();
  await outdateRecord();
  await world.once();
  await demo.delete();
  await outdateRecord();
  expect(await world.listDeletedBy(() => world.once())).toEqual(demo.leftovers);
});

check("another cluster's kubeconfig is not recorded", open, async (world) => {
  const demo = await world.addCluster();
  const [{ metadata, spec }] = demo.estate.workload as any[];
  demo.api.put([upstreamNode(metadata.name, spec.providerID, 'team2', 'demo')]);
  expect((await world.once(1)).stdout).toContain('is for the cluster team2/demo');
  await expectVolumeKept(world, demo);
});

check('a kubeconfig from a Secret runs no program and reads no file', open, async (world) => {
  await world.addCluster();
  for (const user of [{ exec: { command: 'true' } }, { tokenFile: `${world.dir}/the-token` }]) {
    const value = kubeconfigFor({ server: 'http://127.0.0.1:6444' }, user);
    world.management.create(secret('team1/demo-kubeconfig', { value }));
    expect((await world.once(1)).stdout).toContain('is refused in a kubeconfig from a Secret');
  }
});

check('a new cluster gets its finalizer before it has a kubeconfig, which is no failure', open, async (world) => {
  const demo = await world.addCluster();
  world.management.delete(secret('team1/demo-kubeconfig', {}));
  expect([(await world.once()).stdout, demo.isHeld]).toEqual([expect.stringContaining('NotRecorded'), true]);
});
