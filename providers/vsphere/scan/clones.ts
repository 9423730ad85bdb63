import { type Log, type ScanLog, type ScanRequest, sleep } from '../../../src/plugin/index.ts';
import { type Entity, lookAgain, type Unborn } from '../client/inventory.ts';
import type { VCenter } from '../client/vcenter.ts';
import { CLONE_PATIENCE_MS, TASK_SERVICE } from '../kinds/shared/entity.ts';
import { clusterOf, POLICY_PREFIX } from '../marks/claims.ts';
import { machineClaims, type Survey, tagsOf } from './listings.ts';

const POLL_MS = 2000;

interface Reading {
  log: ScanLog;
  surveys: Survey[];
}

/**
 * A clone that is under way has no name or tag yet, so only its folder hints at whose it is. A scan waits for those
 * that may be the cluster's, or the teardown would end with a machine on its way.
 */
export class CloneWatch {
  readonly #cluster: string | undefined;
  readonly #log: Log;
  /** By VM key, when the wait for it ends. */
  readonly #deadlines = new Map<string, number>();
  #scans = 0;

  constructor(cluster: string | undefined, log: Log) {
    this.#cluster = cluster;
    this.#log = log;
  }

  async around({ skip, signal }: ScanRequest, read: () => Promise<Reading>): Promise<Reading> {
    const isFirst = this.#scans++ === 0;
    let reading = await read();
    if (!reading.surveys.some(({ unborn }) => unborn.length)) return reading;
    // The machines that are there go first, since they are what starts new clones.
    const putOff = isFirst && reading.surveys.some((survey) => this.#homes(survey).size);
    if (!putOff && !skip.has(TASK_SERVICE)) {
      const waits = reading.surveys.map((survey) => this.#wait(survey.vcenter, this.#near(survey), signal));
      if ((await Promise.all(waits)).includes(true)) reading = await read();
    }
    for (const survey of reading.surveys) this.#report(survey, reading.log);
    return reading;
  }

  /** Resolves to whether there was anything to wait for. */
  async #wait(vcenter: VCenter, near: readonly Unborn[], signal: AbortSignal): Promise<boolean> {
    const keyOf = ({ ref }: Unborn): string => vcenter.key('vm', ref.id);
    for (const key of near.map(keyOf)) {
      if (!this.#deadlines.has(key)) this.#deadlines.set(key, performance.now() + CLONE_PATIENCE_MS);
    }
    const hasTime = (one: Unborn): boolean => performance.now() < (this.#deadlines.get(keyOf(one)) ?? 0);
    let awaited = near.filter(hasTime);
    if (!awaited.length) return false;
    this.#log.info({ vms: awaited.map(keyOf) }, 'waiting for VMs that are being created');
    while (awaited.length) {
      await sleep(POLL_MS, signal);
      // A look that fails leaves it to the next one, and in the end to the scan.
      const { unborn } = await lookAgain(vcenter.soap, awaited, signal).catch(() => ({ unborn: awaited }));
      awaited = unborn.filter(hasTime);
    }
    return true;
  }

  #report({ vcenter, unborn, entities }: Survey, log: ScanLog): void {
    for (const { ref, folder } of unborn) {
      const message = `${ref.id} in the folder ${entities.get(folder.id)?.name} is still being created, so its owner is not known`;
      const wasAwaited = this.#deadlines.has(vcenter.key('vm', ref.id));
      if (wasAwaited) log.addGap({ service: TASK_SERVICE, scope: vcenter.scope('new VMs'), message });
      else log.warn(`${vcenter.name}: ${message}`);
    }
  }

  /** The ids of the folders that hold the cluster's VMs. */
  #homes(survey: Survey): Set<string | undefined> {
    const isOurs = (vm: Entity): boolean =>
      machineClaims(survey, vm).some(({ cluster, strength }) => cluster === this.#cluster && strength !== 'hint');
    return new Set(
      [...survey.entities.values()].filter((one) => one.machine && isOurs(one)).map((vm) => vm.parent?.id),
    );
  }

  #near(survey: Survey): Unborn[] {
    const { vcenter, entities, unborn, named } = survey;
    const homes = this.#homes(survey);
    // With its VMs gone before this run, nothing says which of the users' folders it was in.
    const mayBeAnywhere = !named && !homes.size && !vcenter.workedIn.size && this.#hasRemains(survey);
    return unborn.filter(({ folder: { id } }) => {
      const folder = entities.get(id);
      if (!folder || homes.has(id) || vcenter.workedIn.has(id) || named?.folderAround(folder, entities)) return true;
      const owners = tagsOf(survey, folder).flatMap((tag) => clusterOf(tag) ?? []);
      return owners.length ? owners.some((owner) => owner === this.#cluster) : mayBeAnywhere;
    });
  }

  #hasRemains({ taggedIds, policies }: Survey): boolean {
    const cluster = this.#cluster;
    return (
      cluster !== undefined && (taggedIds.has(cluster) || policies.some(({ name }) => name === POLICY_PREFIX + cluster))
    );
  }
}
