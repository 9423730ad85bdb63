// Replies with the habits of the real Resource Manager, written apart from the simulator so that a shared mistake shows.
import { setMaxListeners } from 'node:events';
import { describe, expect, it } from 'vitest';
import { createTokens } from '../../../providers/azure/auth/tokens.ts';
import { Arm } from '../../../providers/azure/client/arm.ts';
import { toRecord } from '../../../providers/azure/client/records.ts';
import { Rest } from '../../../providers/azure/client/rest.ts';
import { createDefaultActions } from '../../../providers/azure/kinds/shared/actions.ts';
import { catalog, findKind } from '../../../providers/azure/kinds/shared/lookup.ts';
import { toDraft } from '../../../providers/azure/scan/drafts.ts';
import { scan } from '../../../providers/azure/scan/scan.ts';

const ORIGIN = 'https://arm.invalid';
const ROOT = '/subscriptions/s';
const GROUP = `${ROOT}/resourceGroups/shop`;
const { signal } = new AbortController();
setMaxListeners(0, signal);

const inGroup = (type: string, name: string) => `${GROUP}/providers/Microsoft.${type}/${name}`;
/** Compute writes the group of a disk in capitals. */
const shouted = (id: string) => id.replace('/shop/', '/SHOP/');
const [VM, OS_DISK, DATA_DISK, NIC, NETWORK, ADDRESS, LOAD_BALANCER, ZONE, PRIVATE_ZONE, IDENTITY, GALLERY] = [
  ['Compute/virtualMachines', 'web'],
  ['Compute/disks', 'web_OsDisk_1_5f0c'],
  ['Compute/disks', 'orders'],
  ['Network/networkInterfaces', 'web42'],
  ['Network/virtualNetworks', 'net'],
  ['Network/publicIPAddresses', 'front'],
  ['Network/loadBalancers', 'front'],
  ['Network/dnszones', 'shop.example'],
  ['Network/privateDnsZones', 'shop.internal'],
  ['ManagedIdentity/userAssignedIdentities', 'robot'],
  ['Compute/galleries', 'images'],
].map(([type, name]) => inGroup(type, name));
const SUBNET = `${NETWORK}/subnets/default`;
const RECORD = { id: `${ZONE}/A/www`, etag: 'e-1', properties: { ARecords: [{ ipv4Address: '192.0.2.1' }] } };

const BODIES = [
  {
    id: VM,
    properties: {
      storageProfile: {
        osDisk: { createOption: 'FromImage', deleteOption: 'Detach', managedDisk: { id: shouted(OS_DISK) } },
      },
      networkProfile: { networkInterfaces: [{ id: NIC, properties: { primary: true } }] },
    },
  },
  { id: shouted(OS_DISK), managedBy: VM, properties: { osType: 'Linux', diskSizeGB: 30 } },
  { id: shouted(DATA_DISK), properties: { diskSizeGB: 8, timeCreated: '2025-03-04T05:06:07.1234567+00:00' } },
  {
    id: NIC,
    properties: { ipConfigurations: [{ id: `${NIC}/ipConfigurations/a`, properties: { subnet: { id: SUBNET } } }] },
  },
  {
    id: NETWORK,
    properties: {
      subnets: [{ id: SUBNET, properties: { ipConfigurations: [{ id: `${shouted(NIC)}/ipConfigurations/A` }] } }],
    },
  },
  { id: ADDRESS, properties: { ipConfiguration: { id: `${LOAD_BALANCER}/frontendIPConfigurations/a` } } },
  {
    id: LOAD_BALANCER,
    properties: { frontendIPConfigurations: [{ properties: { publicIPAddress: { id: ADDRESS } } }] },
  },
  { id: ZONE, properties: {} },
  { id: PRIVATE_ZONE, properties: { numberOfVirtualNetworkLinks: 1 } },
  { id: IDENTITY.replace('resourceGroups', 'resourcegroups'), properties: { principalId: 'p' } },
  { id: shouted(GALLERY), properties: {} },
];

const reply = (path: string, body?: unknown, status = 200, headers = {}, method = 'GET') => ({
  method,
  path: path.toLowerCase(),
  status,
  headers,
  body: JSON.stringify(body) ?? '',
});
const listing = (path: string, value: unknown[]) => reply(path, { value });

const LISTINGS = [
  listing(`${ROOT}/resourcegroups`, [{ id: GROUP }]),
  // The generic listing has no properties.
  listing(
    `${ROOT}/resources`,
    BODIES.map(({ id }) => ({ id })),
  ),
  ...[...new Set(BODIES.map(({ id }) => findKind(id)))].map((kind) =>
    listing(
      `${ROOT}/providers/${kind.type}`,
      BODIES.filter(({ id }) => findKind(id) === kind),
    ),
  ),
  listing(`${ZONE}/recordsets`, [{ id: `${ZONE}/NS/@` }, { id: `${ZONE}/SOA/@` }, RECORD]),
  listing(`${PRIVATE_ZONE}/virtualNetworkLinks`, [
    { id: `${PRIVATE_ZONE}/virtualNetworkLinks/a`, properties: { virtualNetwork: { id: NETWORK } } },
  ]),
];

/** Each reply is given once, in order. Any other listing is empty. */
function play(script: ReturnType<typeof reply>[]) {
  const left = [...script];
  const sent = [];
  const request = async ({ method, url, headers, validate }) => {
    sent.push({ method, headers });
    const at = left.findIndex((one) => one.method === method && one.path === new URL(url).pathname.toLowerCase());
    const answer = at === -1 ? listing('', []) : left.splice(at, 1)[0];
    validate(answer);
    return answer;
  };
  const credential = { getToken: async () => ({ token: 't', expiresOnTimestamp: Number.MAX_SAFE_INTEGER }) };
  const arm = new Arm(
    new Rest(
      ORIGIN,
      { request },
      createTokens(() => credential, ORIGIN, { hide() {} }),
    ),
    's',
    catalog,
  );
  const cloud = { arm, options: { wholeGroup: false }, unrelatedZones: new Map(), pickedManagedClusters: new Set() };
  const remove = (body) =>
    createDefaultActions(cloud, findKind(body.id)).remove(toDraft(toRecord(body), cloud.options, true).resource, {
      signal,
    });
  return { cloud, left, sent, remove };
}

async function scanned(...more) {
  const { resources, gaps } = await scan(play([...more, ...LISTINGS]).cloud, { skip: new Set(), signal });
  expect(gaps).toEqual([]);
  return resources;
}

describe('a scan', () => {
  it.each([
    'virtual-machine uses disk',
    'virtual-machine uses network-interface',
    'network-interface uses subnet',
    'subnet dies-with virtual-network',
    'load-balancer uses public-ip',
    'private-dns-link uses private-dns-zone',
    'private-dns-link uses virtual-network',
    'disk dies-with resource-group',
    'managed-identity dies-with resource-group',
    'gallery dies-with resource-group',
  ])('finds that a %s, whatever the letter case', async (wanted) => {
    const resources = await scanned();
    const kinds = new Map(resources.map(({ key, kind }) => [key, kind]));
    const links = resources.flatMap(({ kind, links }) =>
      links.map(({ relation, to }) => `${kind} ${relation} ${String(kinds.get(to))}`),
    );
    expect(links).toContain(wanted);
  });

  it('tells a root disk from an idle one with data', async () => {
    expect((await scanned()).filter(({ kind }) => kind === 'disk')).toMatchObject([
      { holdsData: false, idle: undefined },
      { holdsData: true, idle: 'it is not attached to a virtual machine', createdAt: '2025-03-04T05:06:07.123Z' },
    ]);
  });

  it("gives DNS records with their ETags, and not the zone's own", async () => {
    const records = (await scanned()).filter(({ kind }) => kind === 'dns-record');
    expect(records).toMatchObject([{ name: 'www.shop.example', data: { etag: 'e-1' } }]);
  });

  it('gives locks at every depth, although their ids may have a slash too many', async () => {
    const lock = (scope: string, name: string, level: string) => ({
      id: `${scope}/providers/Microsoft.Authorization/locks/${name}`,
      properties: { level },
    });
    const locks = [
      lock(GROUP, 'all', 'CanNotDelete'),
      lock(VM.replace('Compute/', 'Compute//'), 'vm', 'ReadOnly'),
      lock(SUBNET, 'sub', 'ReadOnly'),
    ];
    const resources = await scanned(listing(`${ROOT}/providers/Microsoft.Authorization/locks`, locks));
    expect(Object.fromEntries(resources.map(({ kind, protection }) => [kind, protection?.reason]))).toMatchObject({
      'resource-group': 'is protected by the CanNotDelete lock all',
      'network-interface': 'is protected by the CanNotDelete lock all',
      'virtual-machine': 'is protected by the ReadOnly lock vm',
      subnet: 'is protected by the ReadOnly lock sub',
    });
  });
});

describe('a delete', () => {
  const STATUS = `${ROOT}/operations/1`;
  const RESULT = `${ROOT}/operationResults/1`;
  const byStatus = { 'azure-asyncoperation': `${ORIGIN}${STATUS}?api-version=1&s=signed`, location: ORIGIN + RESULT };
  const statuses = (last: object) => [reply(STATUS, { status: 'InProgress' }), reply(STATUS, last)];

  it.each([
    ['a machine, by its status link', VM, 202, byStatus, statuses({ status: 'Succeeded' }), 'gone'],
    ['an interface, which answers 200', NIC, 200, byStatus, statuses({ status: 'Succeeded' }), 'gone'],
    [
      'a group, by its location',
      GROUP,
      202,
      { location: `${ORIGIN}:443${RESULT}` },
      [reply(RESULT, undefined, 202), reply(RESULT)],
      'gone',
    ],
    [
      'a disk, to its failure',
      DATA_DISK,
      202,
      byStatus,
      statuses({ status: 'Failed', error: { code: 'Broken', message: 'No.' } }),
      { failed: 'Broken: No.' },
    ],
  ])('is followed for %s', async (_name, id, status, headers, polls, ending) => {
    const { remove, left } = play([
      reply(id, undefined, status, { ...headers, 'retry-after': '15' }, 'DELETE'),
      ...polls,
    ]);
    const operation = await remove({ id });
    expect(operation.retryAfterMs).toBe(15_000);
    expect([await operation.poll(signal), await operation.poll(signal), left]).toEqual(['pending', ending, []]);
  });

  it.each([200, 204])('is over with a bare %d', async (status) => {
    const { remove, left } = play([reply(IDENTITY, undefined, status, {}, 'DELETE')]);
    expect([await remove({ id: IDENTITY }), left]).toEqual(['gone', []]);
  });

  it('with a stale ETag is refused, which leaves the record to the next scan', async () => {
    const { remove, sent } = play([
      reply(RECORD.id, { code: 'PreconditionFailed', message: 'Stale.' }, 412, {}, 'DELETE'),
    ]);
    await expect(remove(RECORD)).rejects.toMatchObject({ kind: 'changed', code: 'PreconditionFailed' });
    expect(sent).toMatchObject([{ headers: { 'if-match': 'e-1' } }]);
  });
});

it.each(['ResourceNotFound', 'ResourceGroupNotFound'])('a 404 with %s means that it is not there', async (code) => {
  const { cloud, left } = play([reply(DATA_DISK, { error: { code } }, 404)]);
  expect([await cloud.arm.read(DATA_DISK, signal), left]).toEqual([undefined, []]);
});
