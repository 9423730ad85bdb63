import { parseXml } from '../../../providers/vsphere/client/xml.ts';
import type { Exchange } from '../../../simulators/shared/server.ts';
import { classify, LOGIN, readSoapMethod, SimulatedVCenter } from '../../../simulators/vsphere/simulator.ts';
import type { VCenterState } from '../../../simulators/vsphere/state.ts';
import { SUSPECTED_SUFFIX, SUSPECTED_TAG, type World } from '../harness/world.ts';
import { changerOf, tagOf } from './changes.ts';
import { populateClusterApi } from './cluster-api.ts';
import { hasSurvivingMachine, populate } from './populate.ts';
import { watchRemovals } from './removals.ts';
import type { Spec } from './specs.ts';

const SLOW = {
  powerOff: 900,
  destroyVm: 2500,
  destroyFolder: 300,
  reconfigure: 700,
  deleteVolume: 1500,
  deleteSnapshot: 400,
};

function sitesOf(spec: Spec) {
  if ('namespaces' in spec) {
    const simulator = new SimulatedVCenter({ taskMs: SLOW });
    return [{ host: 'vc0.test', simulator, index: [], blocked: false, ...populateClusterApi(simulator.state, spec) }];
  }
  const { cluster, vcenters, skipsGroups } = spec;
  const holdsData = vcenters.some(hasSurvivingMachine);
  return vcenters.map((one, n) => {
    const simulator = new SimulatedVCenter({ ...one, taskMs: one.slow ? SLOW : {} });
    return {
      host: `vc${n}.test`,
      simulator,
      flags: skipsGroups ? ['--skip', 'groups'] : [],
      addMachine: (suffix: string) => simulator.state.vm(`${cluster}-worker-1-${suffix}`),
      ...populate(simulator.state, cluster, one, { skipsGroups, holdsData }),
    };
  });
}

export function build(spec: Spec): World {
  let remade = 0;
  const { cluster } = spec;
  const sites: ReturnType<typeof sitesOf>[number][] = sitesOf(spec);
  const siteOf = ({ url }: Pick<Exchange, 'url'>) => sites.find(({ host }) => host === url.host);
  const keys = (part: 'goes' | 'index' | 'suspected' | 'suspectedInAGap' | 'category') =>
    sites.flatMap((site) => [...(site[part] ?? [])].map((id) => `${site.host}/${id}`));
  const blocked = sites.some((site) => site.blocked);
  const snapshot = () =>
    new Map(
      sites.flatMap(({ host, simulator }) => {
        simulator.advance();
        const tags = [...simulator.state.volumes].flatMap(([id, { labels }]) =>
          labels?.[SUSPECTED_TAG] ? [[id + SUSPECTED_SUFFIX, labels[SUSPECTED_TAG]] as const] : [],
        );
        return [...simulator.state.snapshot(), ...tags].map(
          ([id, thing]) => [`${host}/${id}`, JSON.stringify(thing)] as const,
        );
      }),
    );
  const goes = new Set([...keys('goes'), ...(blocked ? [] : keys('index'))]);
  const watchers = new Map(sites.map(({ host, simulator }) => [host, watchRemovals(simulator, `${host}/`)]));
  return {
    simulator: { classify, handle: (request) => siteOf(request).simulator.handle(request) },
    cluster,
    env: { GOVC_USERNAME: LOGIN.username, GOVC_PASSWORD: LOGIN.password },
    flags: [...sites.flatMap(({ host }) => ['--vcenter', host]), ...sites[0].flags],
    snapshot,
    listRemovals: (write) => watchers.get(write.url.host).listRemovals(write),
    listMachines: () => [...watchers.values()].flatMap((watcher) => watcher.listMachines()),
    goes,
    suspected: new Set(keys('suspected')),
    suspectedInAGap: new Set(keys('suspectedInAGap')),
    provesNoId: new Set(keys('category')),
    untaggable: new Set(
      sites.flatMap(({ host, simulator }) =>
        [...simulator.state.volumes].flatMap(([id, { unlisted }]) => (unlisted ? `${host}/${id}` : [])),
      ),
    ),
    recreate() {
      const { host, addMachine } = sites[sites.length - 1];
      // A replacement has a new name. The same name again would show a controller outside the cluster.
      goes.add(`${host}/${addMachine(`zzzz${'bcdfghjklmnpqrstvwxz'[remade++ % 20]}`)}`);
    },
    exitCode: blocked || ('vcenters' in spec && spec.vcenters.some(({ strangersTag }) => strangersTag)) ? 3 : 0,
    checkOrder(write) {
      const now = snapshot();
      // It only records in a description that the teardown has begun.
      if (write.method === 'PATCH') return undefined;
      if (write.service !== 'tags') return misordered(write, siteOf(write).simulator.state);
      const left = keys('goes').find((key) => now.has(key));
      return left && `the index goes while ${left} exists`;
    },
    expireTokens: () => sites.forEach(({ simulator }) => simulator.sessions.clear()),
    startAgain() {
      const [{ host, simulator }] = sites;
      const vm = simulator.state.vm('again', { createdAt: new Date().toISOString() });
      simulator.state.attachTag(tagOf(simulator.state, cluster), vm);
      return `${host}/${vm}`;
    },
    changer: changerOf((host) => sites.find((site) => site.host === host).simulator.state),
    keyOf: ({ key, id, kind, host }) =>
      host ? undefined : `${key.split('/')[1]}/${/^(drs|vm)-/.test(kind) ? id.split(':')[1] : id}`,
    canBeStale: ({ method, body }) => method === 'GET' || /TraversalSpec|CnsQueryVolume|PbmQueryProfile/.test(body),
  };
}

function misordered(write: Exchange, state: VCenterState) {
  const method = readSoapMethod(write);
  const call = parseXml(write.body).need(`Body.${method}`);
  const subject = state.entities.get(call.need('_this').text);
  if (method === 'Destroy_Task' && subject?.children.size) return `${subject.name} has contents`;
  if (method === 'Destroy_Task' && subject?.vm && subject.vm.disks.length > 1)
    return `${subject.name} has disks attached`;
  const [volume, policy] = [call.textAt('volumeIds.id'), call.textAt('profileId.uniqueId')];
  if (volume && [...state.snapshots.values()].some((one) => one.volume === volume)) return 'the volume has snapshots';
  if (policy && [...state.volumes.values()].some((one) => one.policy === policy)) return 'the policy is in use';
  const group = call.textAt('spec.groupSpec.removeKey');
  return group && [...state.rules.values()].some((rule) => rule.group === group) ? 'a rule uses the group' : undefined;
}
