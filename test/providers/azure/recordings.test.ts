import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { refusal } from '../../../providers/azure/client/errors.ts';
import { toItem } from '../../../providers/azure/client/records.ts';
import { removeResource } from '../../../providers/azure/kinds/shared/actions.ts';
import { toEntry } from '../../../providers/azure/scan/drafts.ts';
import { scan } from '../../../providers/azure/scan/scan.ts';
import type { Resource, StepContext } from '../../../src/plugin/index.ts';
import { load, pathIn, type Recorded, RECORDINGS, replay } from './replay.ts';

const { signal } = new AbortController();
setMaxListeners(0, signal);
const sighting = { signatures: new Map(), skip: new Set<string>() };
const context: StepContext = { cluster: 'any', signal, quirks: new Set(), goes: () => true, isKept: () => false };

async function scanOf(script: Recorded[]) {
  const history = { removed: new Set<string>(), troubled: new Set<string>() };
  const { arm } = replay(script);
  const { resources, gaps } = await scan({ arm, options: { wholeGroup: false }, history }, { skip: new Set(), signal });
  expect(gaps).toEqual([]);
  return resources;
}

/** The last body that was recorded for each resource. */
function bodiesIn(calls: Recorded[]) {
  const bodies = calls.flatMap(({ method, status, body }) => {
    const parsed = method !== 'DELETE' && status < 300 && body ? JSON.parse(body) : {};
    return parsed.value ?? parsed;
  });
  return new Map<string, any>(bodies.filter(({ id }) => id).map((body) => [body.id.toLowerCase(), body]));
}

/** Serves recorded bodies from the listings that a scan reads: the subscription's, or their parent's. */
function asListings(bodies: Map<string, any>): Recorded[] {
  const listings = new Map<string, unknown[]>();
  for (const [id, body] of bodies) {
    const collection = id.slice(0, id.lastIndexOf('/'));
    const path = id.split('/').length === 9 ? collection.replace(/\/resourcegroups\/[^/]+/, '') : collection;
    listings.set(path, [...(listings.get(path) ?? []), body]);
  }
  return [...listings].map(([path, value]) => ok(path, { value }));
}

function ok(path: string, body: unknown): Recorded {
  return { method: 'GET', path, status: 200, headers: {}, body: JSON.stringify(body) };
}

function linksIn(resources: Resource[]) {
  const kinds = new Map(resources.map(({ key, kind }) => [key, kind]));
  return resources.flatMap(({ kind, links }) =>
    links.map(({ relation, to }) => `${kind} ${relation} ${kinds.get(to)}`),
  );
}

describe.skipIf(!existsSync(RECORDINGS))('recorded Azure traffic', () => {
  it('gives a generic listing whose disks join their machine and group, whatever the letter case', async () => {
    const calls = load('c7n-resource-list.json');
    const resources = await scanOf([...calls, ...[...bodiesIn(calls)].map(([id, body]) => ok(id, body))]);
    expect(resources.map(({ kind }) => kind).sort((a, b) => a.localeCompare(b))).toEqual([
      'disk',
      'disk',
      'network-interface',
      'public-ip',
      'resource-group',
      'storage-account',
      'virtual-machine',
      'virtual-network',
    ]);
    const links = linksIn(resources);
    expect(links.filter((link) => link === 'virtual-machine uses disk')).toHaveLength(2);
    expect(links.filter((link) => link.endsWith('dies-with resource-group'))).toHaveLength(7);
    expect(resources.filter(({ kind }) => kind === 'disk').map(({ holdsData }) => holdsData)).toEqual([true, false]);
  });

  it("gives DNS records with their ETags, and not the zone's own", async () => {
    const records = (await scanOf(load('c7n-dns-records.json'))).filter(({ kind }) => kind === 'dns-record');
    expect(records.map(({ name, data }: any) => [name.split('.')[0], data.etag.length])).toEqual([
      ['deleteme', 36],
      ['www', 36],
    ]);
  });

  it.each([
    ['cpa-virtualmachine.yaml', ['virtual-machine uses network-interface', 'network-interface uses subnet']],
    ['java-vm-force-delete.json', ['virtual-machine uses network-interface', 'subnet dies-with virtual-network']],
    ['cpa-interface.yaml', ['network-interface uses subnet']],
    ['cpa-loadbalancer.yaml', ['load-balancer uses public-ip']],
    [
      'cpa-virtualnetworklink.yaml',
      ['private-dns-link uses private-dns-zone', 'private-dns-link uses virtual-network'],
    ],
    ['cpa-disk.yaml', ['disk dies-with resource-group']],
    ['cpa-identity.yaml', ['managed-identity dies-with resource-group']],
    ['java-gallery-image.json', ['gallery dies-with resource-group']],
  ])('gives the dependencies in %s', async (file, links) => {
    expect(linksIn(await scanOf(asListings(bodiesIn(load(file)))))).toEqual(expect.arrayContaining(links));
  });

  it("gives a machine and disks through their providers' own listings", async () => {
    const resources = await scanOf([...load('c7n-resource-graph.json'), ...load('c7n-locks.json')]);
    expect(resources.filter(({ role }) => role === 'machine').map(({ name }) => name)).toEqual(['cctestvm']);
    expect(resources.filter(({ kind, idle, createdAt }) => kind === 'disk' && idle && createdAt)).toHaveLength(2);
  });

  it('gives locks at every depth', async () => {
    const calls = load('java-locks.json');
    const locks = calls.filter(({ path }) => /^\/subscriptions\/[^/]+\/providers\/[^/]+\/locks$/.test(path));
    const resources = await scanOf([...locks, ...asListings(bodiesIn(calls))]);
    const lockOf = Object.fromEntries(resources.map(({ kind, protection }) => [kind, protection?.reason]));
    expect(lockOf).toMatchObject({
      'resource-group': 'is under the CanNotDelete lock rglock',
      'network-interface': 'is under the CanNotDelete lock rglock',
      'virtual-machine': 'is under the ReadOnly lock vmlock',
      disk: 'is under the ReadOnly lock diskLockRO',
      subnet: 'is under the ReadOnly lock subnetLock',
    });
  });

  it.each([
    ['cpa-virtualmachine.yaml', '/virtualmachines/testresource', true],
    ['cpa-virtualmachine.yaml', '/networkinterfaces/nic1', true],
    ['cpa-virtualmachine.yaml', '/virtualnetworks/vnet1', true],
    ['cpa-interface.yaml', '/networkinterfaces/testresource', true],
    ['cpa-disk.yaml', '/disks/testresource', true],
    ['cpa-loadbalancer.yaml', '/loadbalancers/testresource', true],
    ['cpa-loadbalancer.yaml', '/publicipaddresses/pip1', true],
    ['cpa-virtualnetworklink.yaml', '/virtualnetworklinks/testresource', true],
    ['cpa-virtualnetworklink.yaml', '.azmk8s.io', true],
    ['cpa-identity.yaml', '/userassignedidentities/testresource', false],
    ['c7n-dns-records.json', '/a/deleteme', false],
    ['java-vm-force-delete.json', '/virtualmachines/javavm', true],
    ['java-gallery-image.json', '/images/javaimages', true],
    ['java-resource-group.json', '/resourcegroups/rg08167a', true],
  ])('is followed to its end in %s, for the delete of %s', async (file, ending, isPolled) => {
    const calls = load(file);
    const at = calls.findIndex(({ method, path }) => method === 'DELETE' && path.endsWith(ending));
    const { path, headers } = calls[at];
    const link = pathIn(headers['azure-asyncoperation'] ?? headers.location ?? '/');
    const end = calls.findIndex((call, index) => index > at && call.path !== link);
    const polls = calls.slice(at + 1, end === -1 ? undefined : end);
    const body = bodiesIn(calls.slice(0, at)).get(path);
    const { arm, left } = replay([ok(path, body), calls[at], ...polls]);

    const operation = await removeResource(arm, toEntry(toItem(body), sighting, true).resource, context);
    const outcomes = [];
    for (const _poll of polls) outcomes.push(await operation.poll(signal));
    expect([operation !== undefined, polls.length > 0]).toEqual([isPolled, isPolled]);
    expect(outcomes).toEqual(polls.map((poll) => (poll === polls.at(-1) ? 'gone' : 'pending')));
    expect(left.filter((call) => call.method === 'DELETE' || polls.includes(call))).toEqual([]);
  });

  it('refuses a stale ETag, which leaves the record to the next scan', async () => {
    const calls = load('java-dns-etag.json');
    const deletes = calls.filter(({ method, path }) => method === 'DELETE' && path.endsWith('/a/www'));
    const body = bodiesIn(calls).get(deletes[0].path);
    const { resource } = toEntry(toItem(body), sighting, true);
    const { arm, sent } = replay(deletes);
    await expect(removeResource(arm, resource, context)).rejects.toMatchObject({
      kind: 'changed',
      code: 'PreconditionFailed',
    });
    expect(await removeResource(arm, resource, context)).toBeUndefined();
    expect(sent.map(({ headers }) => headers['if-match'])).toEqual([body.etag, body.etag]);
  });

  it('has two kinds of 404, and both mean that the resource is not there', async () => {
    const missing = load('cpa-disk.yaml').filter(({ method, status }) => method === 'GET' && status === 404);
    const codes = missing.map(({ body }) => refusal('', 404, JSON.parse(body)).code);
    expect(codes).toEqual(['ResourceNotFound', 'ResourceGroupNotFound']);
    const { path } = missing[0];
    const { arm, left } = replay(missing.map((reply) => ({ ...reply, path })));
    expect([await arm.read(path, signal), await arm.read(path, signal), left]).toEqual([undefined, undefined, []]);
  });
});
