import { describe, expect, it } from 'vitest';
import { NO_MEMORY } from '../../src/core/guards/facts.ts';
import { assessLife } from '../../src/core/guards/life.ts';
import { InventoryIndex } from '../../src/core/inventory.ts';
import { Ownership } from '../../src/core/ownership/ownership.ts';
import { planCluster } from '../../src/core/plan/plan.ts';
import type { NameKind, Resource } from '../../src/plugin/index.ts';
import { thing, uses } from '../support/memory-cloud.ts';
import { A, B, claim, decide, heirOf, KEEP, link } from './facts.ts';

const [ONE, TWO] = ['team1-demo', 'team2-demo'];
const as = (nameKind: NameKind, name: string, rest = {}) => claim(name, 'mark', { nameKind, ...rest });
const network = (id: string) =>
  thing(`network/${id}`, { role: 'network', claims: [as('namespaced', id, { strength: 'name', unique: true })] });
const volume = (key: string, name: string, facts: Partial<Resource> = {}) =>
  thing(`volume/${key}`, { claims: [as('controller', name)], holdsData: true, ...facts });
const address = (id: string) => thing(`address/${id}`, { claims: [as('namespaced', id)] });

/** A server with one port on each of these, all under the bare name. */
function machine(key: string, on: string[][], { name = 'demo', carries = [] as string[] } = {}) {
  const server = `server/${key}`;
  const ports = on.map((keys, index) =>
    thing(`port/${key}-${index}`, {
      claims: [as('local', name)],
      links: [...uses(...keys), ...link('precedes', server)],
    }),
  );
  const keys = ports.map((port) => port.key);
  const links = [...keys.flatMap((port) => link('keeps', port)), ...uses(...carries)];
  return [
    thing(server, { role: 'machine', links, inherits: heirOf(keys, { anyMarked: true, outlives: true }) }),
    ...ports,
  ];
}

const scan = (resources: Resource[]) => new Ownership(new InventoryIndex({ resources, gaps: [], scanned: [] }));
const lent = thing('network/lent');
const twoTeams = [
  network(ONE),
  network(TWO),
  ...machine('1', [[`network/${ONE}`]]),
  ...machine('2', [[`network/${TWO}`]]),
];
const ofOne = [`network/${ONE}`, 'port/1-0', 'server/1'];

describe('a bare name on a port', () => {
  it.each([[[]], [['demo']]])('means the cluster whose network the port is on, with the aliases %j', (aliases) => {
    expect(decide(twoTeams, { cluster: ONE, aliases }).going).toEqual(ofOne);
    expect(scan(twoTeams).clusters()).toEqual([ONE, TWO]);
  });

  it('is not taken by a network whose id merely ends in the same letters', () => {
    const resources = [network('team1-xdemo'), ...machine('1', [['network/team1-xdemo']])];
    expect(decide(resources, { cluster: 'team1-xdemo' }).going).toEqual([]);
  });

  it('is contested where network and group disagree', () => {
    const group = thing('group/2', { claims: [as('namespaced', TWO)] });
    const { going, entry } = decide([network(ONE), group, ...machine('1', [[`network/${ONE}`, 'group/2']])], {
      cluster: ONE,
    });
    expect([going, entry('port/1-0')?.state]).toEqual([[], 'blocked']);
  });

  it('reaches a machine’s other ports and their trunks, and an alias does not take a neighbour’s', () => {
    const trunk = thing('trunk/t', { claims: [as('local', 'demo')], links: uses('port/2-1') });
    const resources = [lent, network(TWO), trunk, ...machine('2', [[`network/${TWO}`], [lent.key]])];
    expect(decide(resources, { cluster: TWO }).going).toEqual([
      `network/${TWO}`,
      'port/2-0',
      'port/2-1',
      'server/2',
      'trunk/t',
    ]);
    expect(decide(resources, { cluster: ONE, aliases: ['demo'] }).states).toEqual({});
  });

  it('is stamped where the cloud makes the machine that explains it go first', () => {
    const [server, first, second] = machine('1', [[`network/${ONE}`], [lent.key]]);
    second.links = [...uses(lent.key), ...link('precedes', second.key, { from: server.key })];
    const { steps } = decide([lent, network(ONE), server, first, second], { cluster: ONE }).plan;
    expect(steps.find(({ id }) => id === server.key)?.after).toContain(`stamp:${second.key}`);
  });

  it('is the whole id in older releases, unless a longer id ends in it', () => {
    const resources = [lent, address(ONE), ...machine('1', [[lent.key]], { name: ONE })];
    expect(decide(resources, { cluster: ONE }).going).toContain('server/1');
    const doubtful = [...resources, address(`org-${ONE}`)];
    expect(decide(doubtful, { cluster: ONE }).refusal).toMatch(
      /\. Check who owns the machine first, because cluster org-team1-demo may own it and may still be in use$/,
    );
    expect(decide(doubtful, { cluster: ONE, aliases: [ONE] }).going).toContain('server/1');
  });

  it.each([
    ['address', { links: link('keeps', `address/${TWO}`, { from: 'port/2-0' }) }],
    ['load balancer', { backends: ['port/2-0'] }],
  ])('is out of an alias’s reach once a neighbour’s %s leads to such a port', (_what, facts) => {
    const resources = [
      lent,
      address(ONE),
      { ...address(TWO), ...facts },
      ...machine('1', [[lent.key]]),
      ...machine('2', [[lent.key]]),
    ];
    const conditions = { cluster: ONE, aliases: ['demo'] };
    expect(decide(resources, conditions).refusal).toMatch(
      /^server 1 probably belongs.*\. Check .* cluster team2-demo may own it and may still be in use$/,
    );
    expect(decide(resources, { ...conditions, include: new Set(['server/1']) }).going).toEqual([
      `address/${ONE}`,
      'server/1',
    ]);
  });
});

describe('a Cluster API name that ends in an infra id', () => {
  const long = `clusters-demo-${A}`;
  const tagged = { ...network(long), claims: [...network(long).claims, as('id', A)] };
  const group = thing('group/g', { claims: [as('namespaced', long)] });

  it('is that cluster’s once something bears both, and what has only that name is stamped first', () => {
    const { going, plan } = decide([tagged, group]);
    expect([going, scan([tagged, group]).clusters()]).toEqual([['group/g', tagged.key], [A]]);
    expect(plan.steps.find(({ id }) => id === tagged.key)?.after).toEqual(['stamp:group/g']);
  });

  it('is another cluster’s otherwise', () => {
    expect(decide([network(long), group, thing('port/p', { of: A })]).going).toEqual(['port/p']);
  });

  it('is refused as the id', () => {
    expect(decide([tagged, group], { cluster: long }).refusal).toContain(`another name for cluster ${A}`);
  });

  it.each(['openshift-machine-api', 'openshift-cluster-api-guests'])(
    'needs no tag in the namespace %s',
    (namespace) => {
      expect(decide([network(`${namespace}-${A}`)]).going).toHaveLength(1);
    },
  );
});

describe('a controller’s name', () => {
  const nodes = (name: string) => [
    network(ONE),
    volume('attached', name),
    volume('detached', name),
    ...machine('1', [[`network/${ONE}`]], { carries: ['volume/attached'] }),
  ];

  it.each(['demo', '5d1f3c1e-8a52-4c7e-9f0b-2b6f4e7a9c10'])(
    '%s is suspected beside a cluster, and is none itself',
    (name) => {
      const { going, entry, exitCode } = decide(nodes(name), { cluster: ONE });
      expect([going, exitCode, scan(nodes(name)).clusters()]).toEqual([ofOne, 3, [ONE]]);
      for (const key of ['volume/attached', 'volume/detached']) {
        expect(entry(key)).toMatchObject({ verdict: 'suspected', remedy: expect.stringContaining(`--alias ${name}`) });
      }
      expect(decide(nodes(name), { cluster: ONE, aliases: [name] }).going).toHaveLength(5);
      expect(decide(nodes(name), { cluster: name }).refusal).toContain(`another name for cluster ${ONE}`);
    },
  );

  it('kubernetes is suspected only where it is tied to the cluster, and no alias is offered', () => {
    const { entry } = decide(nodes('kubernetes'), { cluster: ONE });
    expect([entry('volume/attached')?.remedy, entry('volume/detached')]).toEqual([
      'use --include attached to delete it. To keep it, use --keep-data or give it a cloudreap-keep tag',
      undefined,
    ]);
  });

  it('is not inherited from the place where it is found', () => {
    const on = `network/${ONE}`;
    const balancer = thing('balancer/b', {
      claims: [as('controller', 'shop')],
      links: uses(on),
      inherits: heirOf([on]),
    });
    const { going, entry } = decide([network(ONE), balancer], { cluster: ONE });
    expect([going, entry(on)?.remedy]).toEqual([[], expect.stringContaining('--alias shop')]);
  });

  it('that a neighbour uses too gives an alias only what is tied to the cluster', () => {
    const theirs = [
      network(TWO),
      volume('theirs', 'demo'),
      ...machine('2', [[`network/${TWO}`]], { carries: ['volume/theirs'] }),
    ];
    const { going, entry, exitCode, plan } = decide([...nodes('demo'), ...theirs], { cluster: ONE, aliases: ['demo'] });
    expect([going, exitCode]).toEqual([[...ofOne, 'volume/attached'], 0]);
    expect([entry('volume/detached')?.verdict, entry('volume/theirs')]).toEqual(['suspected', undefined]);
    expect(plan.steps.find(({ id }) => id === 'server/1')?.after).toContain('stamp:volume/attached');
  });

  it('that is a dead cluster’s infra id stays that cluster’s on an adopted volume', () => {
    const resources = [
      volume('adopted', A),
      volume('left', A),
      thing('server/b', { of: B, role: 'machine', links: uses('volume/adopted') }),
    ];
    expect(decide(resources).states).toMatchObject({ 'volume/adopted': 'blocked', 'volume/left': 'planned' });
  });
});

describe('a run is refused', () => {
  it('for a bare name, with the candidates', () => {
    const { going, refusal } = decide(twoTeams, { cluster: 'demo' });
    expect([going, refusal]).toEqual([[], expect.stringContaining(`${ONE} and ${TWO}`)]);
  });

  it.each([
    ['a network', network(TWO)],
    ['a machine that a plugin marked', thing('server/s', { of: TWO, role: 'machine' })],
    ['only an address', address(TWO)],
  ])('for an alias that is a cluster with %s', (_what, theirs) => {
    const { going, refusal } = decide([network(ONE), theirs], { cluster: ONE, aliases: [TWO] });
    expect([going, refusal]).toEqual([[], expect.stringContaining(`the alias ${TWO} is the id of another cluster`)]);
  });

  it('but not for an alias on a plugin’s plain marks', () => {
    expect(decide([thing('volume/v', { of: 'shop' })], { aliases: ['shop'] }).going).toEqual(['volume/v']);
  });
});

describe('a machine that no cluster owns', () => {
  const id = 'shop.example';
  const balancer = thing('balancer/b', { claims: [as('controller', id)], backends: ['port/p'] });
  const around = (facts: Partial<Resource>) => [
    volume('v', id),
    volume('w', id),
    balancer,
    thing('port/p'),
    thing('server/s', { role: 'machine', ...facts }),
  ];
  const signs: [string, Partial<Resource>][] = [
    ['carries its volume', { links: uses('volume/v') }],
    ['is behind its balancer', { links: link('keeps', 'port/p') }],
    ['has the id as a value', { labels: [`cluster=${id}`] }],
    ['has the id at the end of a key', { labels: [`example.org/cluster-${id}=1`] }],
  ];

  it.each(signs)('and %s stops the destroy of an id with only controllers’ marks', (_sign, facts) => {
    const { going, exitCode, refusal } = decide(around(facts), { cluster: id });
    expect([going, exitCode, refusal]).toEqual([[], 3, expect.stringContaining('--include s')]);
    expect(assessLife({ ownership: scan(around(facts)), memory: NO_MEMORY, others: [] }, id).state).toBe('running');
    expect(decide(around(facts), { cluster: id, include: new Set(['server/s']) }).going).toHaveLength(4);
  });

  it.each(signs)('and %s does not stop an installer’s cluster, whose id then goes last', (_sign, facts) => {
    const { plan } = decide([...around(facts), network(id)], { cluster: id });
    expect(plan.steps.at(-1)).toMatchObject({
      id: `network/${id}`,
      after: expect.arrayContaining(['volume/w', 'balancer/b']),
    });
  });

  it.each([[{ name: `${id}-bastion` }], [{ labels: [`cluster=${id}2`, `x${id}=1`] }]])(
    'with only %j stops nothing',
    (facts) => {
      expect(decide(around(facts), { cluster: id }).going).toHaveLength(3);
    },
  );

  it('does not spoil a run that has only kept things left', () => {
    const resources = [
      volume('v', id, { labels: KEEP }),
      thing('server/s', { role: 'machine', labels: [`for=${id}`] }),
    ];
    expect(decide(resources, { cluster: id }).exitCode).toBe(0);
  });

  it.each([
    ["the cluster's id", claim(id, 'name', { onlyIfKnown: true }), 0],
    ['only a controller name', as('controller', id), 3],
  ])('beside a kept volume and a last resource that has %s gives the right exit code', (_what, named, exitCode) => {
    const resources = [
      volume('v', id, { labels: KEEP }),
      thing('category/c', { last: true, claims: [named] }),
      thing('server/s', { role: 'machine', labels: [`for=${id}`] }),
    ];
    expect(decide(resources, { cluster: id }).exitCode).toBe(exitCode);
  });

  it('and that another installer marked stops a destroy that finds nothing else', () => {
    const server = thing('server/s', { role: 'machine', claims: [claim(id, 'hint', { probable: true })] });
    expect(decide([server], { cluster: id }).refusal).toContain('server s probably belongs');
  });

  it('and whose port bears the end of the id stops it until the alias is given', () => {
    const resources = [lent, address(ONE), ...machine('1', [[lent.key]])];
    expect(decide(resources, { cluster: ONE }).refusal).toContain('--alias demo');
    expect(decide(resources, { cluster: ONE, aliases: ['demo'] }).going).toHaveLength(3);
  });
});

describe('a gap', () => {
  const rest = [volume('v', A), thing('record/api', { of: A, endpoint: true }), thing('image/i', { of: A })];

  it('that holds back a machine holds back data and endpoints, and no more', () => {
    const server = thing('server/s', { of: A, role: 'machine', needs: ['snapshot'] });
    expect(decide([server, ...rest], { gaps: ['snapshot'] }).going).toEqual(['image/i']);
    expect(decide([server, ...rest], { gaps: ['share'] }).going).toHaveLength(4);
  });

  it('that hides machines does the same', () => {
    const gaps = [{ service: 'compute', scope: 'server', message: 'HTTP 500' }];
    const ownership = new Ownership(
      new InventoryIndex({ resources: rest, gaps, scanned: [], machineScopes: ['server'] }),
    );
    expect([...planCluster(ownership, A).removals.keys()].map(({ key }) => key)).toEqual(['image/i']);
  });
});

it.each([
  ['velero.io/backup=nightly', true],
  ['velero.io-backup=nightly', true],
  ['janitor:keep', true],
  ['janitor:keeper', false],
  ['tool=velero.io/backup', false],
])('the label %s is a keep mark: %s', (label, kept) => {
  expect(decide([thing('snapshot/s', { of: A, labels: [label] })]).going).toHaveLength(kept ? 0 : 1);
});

it("a weak sign on a stray machine does not hide its port's strong one", () => {
  const [server, port] = machine('1', [['network/lent']]);
  const guess = claim(ONE, 'hint', { probable: true, onlyIfKnown: true });
  const listProbable = (claims) =>
    scan([network(ONE), network(TWO), lent, port, { ...server, claims }])
      .listProbableMachines(ONE)
      .map(({ machine: { key } }) => key);
  expect([listProbable([]), listProbable([guess])]).toEqual([['server/1'], ['server/1']]);
});
