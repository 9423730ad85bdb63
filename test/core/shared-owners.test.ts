// The clusters of a run share one scan's owners. That must never change what a destroy of any one of them does.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InventoryIndex } from '../../src/core/inventory.ts';
import { findOwners, Owners } from '../../src/core/ownership/owners.ts';
import { thing } from '../support/memory-cloud.ts';

const NAMES = ['demo', 'team1-demo', 'team2-demo', 'a-team1-demo', 'ci-x7k2p', 'ns-ci-x7k2p', 'ci', 'kubernetes'];
const SIZE = 7;
const name = fc.constantFrom(...NAMES);
const maybe = (value) => fc.option(value, { nil: undefined, freq: 2 });
const key = fc.nat(SIZE - 1).map((index) => `thing/${index}`);
const claim = fc.record({
  cluster: name,
  strength: fc.constantFrom('mark', 'mark', 'name', 'hint'),
  evidence: fc.constant('evidence'),
  nameKind: maybe(fc.constantFrom('id', 'namespaced', 'local', 'controller')),
  onlyIfKnown: fc.constantFrom(false, false, true),
  probable: fc.boolean(),
  managedBy: fc.constantFrom(undefined, undefined, undefined, 'AKS'),
});
const facts = fc.record({
  name: fc.oneof(
    fc.constant('other'),
    name.map((prefix) => `${prefix}-part`),
  ),
  role: maybe(fc.constantFrom('machine', 'network')),
  holdsData: fc.boolean(),
  claims: fc.array(claim, { maxLength: 2 }),
  links: fc.array(fc.record({ relation: fc.constantFrom('uses', 'keeps'), to: key }), { maxLength: 2 }),
  inherits: fc.array(fc.record({ from: key.map((one) => [one]), evidence: fc.constant('in') }), { maxLength: 1 }),
});

function describeAll(owners: Owners, cluster: string) {
  const resources = [...owners.inventory.resources()].map((resource) => ({
    attribution: owners.getAttribution(resource),
    suspicions: owners
      .listSuspicions(resource)
      .map((one) => JSON.stringify(one))
      .sort(),
  }));
  return { resources, strays: owners.listStrayMachines(cluster), users: owners.names.listClustersNamed(cluster) };
}

it('gives a named cluster the shared owners only where naming it changes nothing', () => {
  let shared = 0;
  const property = fc.property(fc.array(facts, { maxLength: SIZE }), name, fc.boolean(), (all, cluster, isId) => {
    const resources = all.map((one, index) => ({ ...thing(`thing/${index}`), ...one }));
    const inventory = new InventoryIndex({ resources, gaps: [], scanned: [] });
    const owners = findOwners(inventory, { cluster, isId });
    if (owners === findOwners(inventory, {}) && owners.listMembers(cluster).length) shared++;
    expect(describeAll(owners, cluster)).toEqual(describeAll(new Owners(inventory, { cluster, isId }), cluster));
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_CASES ?? 3000) });
  expect(shared).toBeGreaterThan(50);
});

it('works out the owners of a scan once for all its clusters, also for those that are gone', () => {
  const resources = ['a-x7k2p', 'b-x7k2q'].map((id) => thing(`server/${id}`, { of: id }));
  const inventory = new InventoryIndex({ resources, gaps: [], scanned: [] });
  const all = ['a-x7k2p', 'b-x7k2q', 'gone-x7k2r'].map((cluster) => findOwners(inventory, { cluster, isId: true }));
  expect(new Set(all).size).toBe(1);
});
