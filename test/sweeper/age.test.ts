import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { Front } from '../../simulators/shared/server.ts';
import { seedCluster } from '../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { inProcess } from '../support/in-process.ts';
import { thing } from '../support/memory-cloud.ts';
import { A, cluster, fakeDate, hoursAgo, Site } from './support.ts';

const CHOSEN = 'ci-team1';
const TEMPLATES_AGE = 90 * 24;

function vcenter() {
  const simulator = new SimulatedVCenter();
  const site = new Site([], { target: { provider: 'vsphere' } });
  const front = new Front(simulator);
  const io = { providers: [inProcess(vsphere, front)], env: { ...site.env, ...govcEnv('https://vc.test') } };
  const { state } = simulator;
  const wait = fakeDate();
  return {
    state,
    front,
    /** What a pass after this many more hours makes of a cluster. */
    async after(hours: number, id = A) {
      wait(hours);
      return (await site.sweep([], io)).states[id];
    },
    /** Its VMs have their template's date. */
    async seed(id: string, policyAge?: number) {
      const seeded = await seedCluster(state, id, { vms: 1, volumes: 0, createdAt: hoursAgo(TEMPLATES_AGE) });
      state.policies.delete(seeded.policy);
      if (policyAge !== undefined) state.policy(`openshift-storage-policy-${id}`, hoursAgo(policyAge));
      return seeded;
    },
  };
}

describe('on vSphere', () => {
  it('a cluster is no older than its storage policy', async () => {
    const { seed, after } = vcenter();
    await seed(A, 2);
    expect([await after(0), await after(5), await after(2)]).toEqual(['not-due', 'not-due', 'marked']);
  });

  it.each([A, CHOSEN])('%s with an old policy is due at its first sighting', async (id) => {
    const { seed, after } = vcenter();
    await seed(id, 9);
    expect([await after(0, id), await after(1, id)]).toEqual(['marked', 'destroyed']);
  });

  it.each([A, CHOSEN])('%s with no policy counts from its first sighting', async (id) => {
    const { seed, after } = vcenter();
    await seed(id);
    const states = [await after(0, id), await after(7, id), await after(2, id), await after(1, id)];
    expect(states).toEqual(['not-due', 'not-due', 'marked', 'destroyed']);
  });

  it('new machines under a chosen id are young, whatever the date of their template and of the old policy', async () => {
    const { state, seed, after } = vcenter();
    const { vms, tag, folder } = await seed(CHOSEN, 9);
    expect(await after(0, CHOSEN)).toBe('marked');
    state.destroy(vms[0]);
    state.attachTag(tag, state.vm('node', { folder, createdAt: hoursAgo(TEMPLATES_AGE) }));
    const states = [await after(1, CHOSEN), await after(7, CHOSEN), await after(2, CHOSEN)];
    expect(states).toEqual(['not-due', 'not-due', 'marked']);
  });

  it("volumes alone count from their first sighting under an installer's id, and under no other", async () => {
    const { state, after } = vcenter();
    for (const id of [A, CHOSEN]) state.volume(`pvc-${id}`, { clusters: [id] });
    expect([await after(0), await after(2), await after(1)]).toEqual(['not-due', 'marked', 'destroyed']);
    expect([await after(99, CHOSEN), state.volumes.size]).toEqual(['unknown', 1]);
  });

  it('a tag alone is never due, and does not age the cluster that comes after it', async () => {
    const { state, after } = vcenter();
    const tag = state.tag(A, state.category(`openshift-${A}`));
    expect([await after(0), await after(99), await after(99)]).toEqual(['unknown', 'unknown', 'unknown']);
    state.attachTag(tag, state.vm('node', { createdAt: hoursAgo(TEMPLATES_AGE) }));
    expect(await after(0)).toBe('not-due');
  });

  it('a teardown that has left only the tag is finished', async () => {
    const { state, front, seed, after } = vcenter();
    await seed(A, 9);
    front.middleware.push(async ({ method, write }, next) => (write && method === 'DELETE' ? { status: 403 } : next()));
    expect([await after(0), await after(1), state.policies.size]).toEqual(['marked', 'failed', 0]);
    front.middleware.pop();
    expect([await after(1), state.tags.size]).toEqual(['destroyed', 0]);
  });
});

describe('a first sighting', () => {
  const remains = () => thing('volume/v', { of: A });
  const stateAt = async (site: Site, ...flags: string[]) => (await site.sweep(flags)).states[A];

  it('is not recorded by a dry run, and is forgotten when the cluster is seen to be gone', async () => {
    const [wait, site] = [fakeDate(), new Site([remains()])];
    await stateAt(site, '--dry-run');
    wait(2);
    expect(await stateAt(site)).toBe('not-due');
    site.cloud.resources.clear();
    await stateAt(site);
    site.put(remains());
    wait(2);
    expect(await stateAt(site)).toBe('not-due');
    wait(2);
    expect(await stateAt(site)).toBe('marked');
  });

  it.each([
    ['in this project', {}, 'marked'],
    ['in another project', { place: 'memory elsewhere' }, 'not-due'],
    ['that is lost', { sightings: undefined }, 'not-due'],
  ])('%s leaves the cluster as it should', async (_, change, expected) => {
    const [wait, site] = [fakeDate(), new Site([remains()])];
    await stateAt(site);
    writeFileSync(site.statePath, JSON.stringify({ ...JSON.parse(readFileSync(site.statePath, 'utf8')), ...change }));
    wait(2);
    expect(await stateAt(site)).toBe(expected);
  });

  it('is not stored for a cluster that the cloud dates', async () => {
    const site = new Site(cluster(A, 2));
    await stateAt(site);
    expect(JSON.parse(readFileSync(site.statePath, 'utf8'))).not.toHaveProperty('sightings');
  });
});
