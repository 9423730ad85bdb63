import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Exchange } from '../simulators/shared/server.ts';
import { onVirtualClock } from '../test/support/virtual-clock.ts';
import { clusterId, destroyAt, openstackSite, runAt, type Site, SITES } from './clouds.ts';
import { amount, type Figure, type Part } from './part.ts';
import { inScratchDir } from './program.ts';

const CLUSTERS = 50;
const STRANGERS = 5000;

const reads = (log: Exchange[]): number => log.filter(({ write }) => !write).length;

async function fill(site: Site): Promise<string[]> {
  const ids = Array.from({ length: CLUSTERS }, (_, index) => clusterId(index));
  for (const id of ids) await site.addCluster(id, 3);
  return ids;
}

/** The first pass marks, and the second destroys. Gives the second's requests. */
async function sweepAll(site: Site, dir: string): Promise<Exchange[]> {
  const ids = await fill(site);
  const sweep = { select: ['ci-*'], ttl: '8h', grace: 0 };
  const limits = { clusters: CLUSTERS, resources: 100_000 };
  const config = join(dir, 'config.yaml');
  writeFileSync(config, JSON.stringify({ targets: [{ name: 'ci', provider: site.provider.name, sweep }], limits }));
  const pass = () => runAt(site, ['sweep', '--config', config], { XDG_STATE_HOME: dir });
  await pass();
  const { log } = await pass();
  if (site.mentions('-x7k2p')) throw new Error(`the sweep left something of its ${ids.length} clusters`);
  return log;
}

async function* sweepFigures(cloud: string, makeSite: () => Site): AsyncIterable<Figure> {
  const count = (site: Site, log: Exchange[]) => ({ scans: log.filter(site.startsScan).length, reads: reads(log) });
  const alone = await onVirtualClock(async () => {
    const site = makeSite();
    const [first] = await fill(site);
    return count(site, (await destroyAt(site, first)).log);
  });
  const together = await inScratchDir((dir) =>
    onVirtualClock(async () => {
      const site = makeSite();
      return count(site, await sweepAll(site, dir));
    }),
  );
  if (!alone.scans) throw new Error(`no scan of ${cloud} was recognised`);
  for (const [what, label] of [
    ['scans', 'scans'],
    ['reads', 'reads, polls included'],
  ]) {
    const name = `${cloud}, a sweep of ${CLUSTERS} clusters: ${label}`;
    const basis = `a quarter of ${CLUSTERS} x the ${amount(alone[what])} of one destroy`;
    yield { name, value: together[what], must: 'at most', limit: (CLUSTERS * alone[what]) / 4, basis };
  }
}

function pollingFigure(): Promise<Figure> {
  return onVirtualClock(async () => {
    const site = openstackSite();
    const seed = site.cloud.seed();
    for (let index = 0; index < STRANGERS; index++) {
      seed.server({ name: `web-${index}` });
      seed.volume({ name: `data-${index}` });
    }
    await site.addCluster(clusterId(0), 3);
    const { log } = await destroyAt(site, clusterId(0));
    const isWholeListing = ({ url }: Exchange) =>
      /\/(servers|volumes)\/detail$/.test(url.pathname) && !/marker|status|image|bootable/.test(url.search);
    return {
      name: `6 machines among ${amount(STRANGERS)}: server and volume listings`,
      value: log.filter(isWholeListing).length,
      must: 'at most',
      limit: 10,
      basis: "one of each for the first scan, the guards' three checks and the last scan",
    };
  });
}

export const sharing: Part = {
  name: 'sharing',
  about: 'scans and polls on the simulated clouds, on a virtual clock',
  async *measure() {
    for (const [cloud, makeSite] of Object.entries(SITES)) yield* sweepFigures(cloud, makeSite);
    yield pollingFigure();
  },
};
