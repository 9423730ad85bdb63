import type { TargetConfig } from '../config/config.ts';
import { findRefusal } from '../core/sweep/result.ts';
import { listScheduled, type ScheduledDeletion } from '../core/sweep/schedule.ts';
import type { TargetStatus } from '../core/sweep/status.ts';
import { formatIsoTime } from '../core/time.ts';
import type { TargetPass } from '../sweeper/sweeper.ts';

interface Row extends Pick<TargetStatus, 'state' | 'since' | 'passStartedAt'> {
  pass?: TargetPass;
}

function getStateAfter({ target: { outcome, exitCode } }: TargetPass): Row['state'] {
  if (outcome === 'busy') return 'busy';
  if (exitCode === 0) return 'ok';
  return exitCode === 3 ? 'blocked' : 'failing';
}

function findProblem({ target, gaps, clusters, resources = [] }: TargetPass): string | undefined {
  const obstacles = clusters.flatMap(({ id, obstacle }) => (obstacle ? `${id}: ${obstacle}` : []));
  const failedListings = gaps.map(({ scope, message }) => `could not list ${scope}: ${message}`);
  const stuck = resources.find(({ state }) => ['failed', 'unannounced', 'blocked'].includes(state));
  return [...target.errors, ...failedListings, findRefusal(target), ...obstacles, stuck?.reason].find(Boolean);
}

/** Tracks the latest pass of each project, subscription or vCenter, and since when it has been in its current state. */
export class StatusBoard {
  readonly #startedAt = formatIsoTime(Date.now());
  /** For each target in the config, the names of its rows. A wildcard target has a row for each discovered site. */
  readonly #sites = new Map<string, string[]>();
  readonly #rows = new Map<string, Row>();
  /** For each target in the config, the scheduled deletions of each site. They outlast the rows of a failed discovery. */
  readonly #scheduled = new Map<string, Map<string, ScheduledDeletion[]>>();

  /**
   * Replaces the rows of a target, and returns the names of those that were removed. `isComplete` is false if the
   * target may have other sites, which could not be discovered.
   */
  setSites(target: string, names: string[], isComplete = true): string[] {
    const current = new Set(names);
    const gone = (this.#sites.get(target) ?? []).filter((name) => !current.has(name));
    for (const name of gone) this.#rows.delete(name);
    for (const name of names) this.#ensureRow(name);
    this.#sites.set(target, names);
    const scheduled = this.#scheduled.get(target) ?? new Map<string, ScheduledDeletion[]>();
    this.#scheduled.set(target, scheduled);
    for (const [name, earlier] of scheduled) {
      if (current.has(name)) continue;
      if (isComplete) scheduled.delete(name);
      else scheduled.set(name, listScheduled({ clusters: [] }, earlier));
    }
    return gone;
  }

  has(name: string): boolean {
    return this.#rows.has(name);
  }

  begin(name: string): void {
    this.#ensureRow(name).passStartedAt = formatIsoTime(Date.now());
  }

  /** `target` is the name in the config, and the pass is that of one of its sites. */
  end(target: string, pass: TargetPass): void {
    const { name } = pass.target;
    const row = this.#ensureRow(name);
    const state = getStateAfter(pass);
    const since = state === row.state ? row.since : formatIsoTime(Date.now());
    this.#rows.set(name, { state, since, pass });
    const scheduled = this.#scheduled.get(target);
    scheduled?.set(name, listScheduled(pass, scheduled.get(name)));
  }

  listScheduled(targets: readonly TargetConfig[]): ScheduledDeletion[] {
    return targets.flatMap(({ name }) => [...(this.#scheduled.get(name)?.values() ?? [])].flat());
  }

  /** Lists the sites whose deletion notices the latest pass could not read, and those that have had no pass. */
  listUnread(targets: readonly TargetConfig[]): string[] {
    return targets
      .flatMap(({ name }) => this.#sites.get(name) ?? [name])
      .filter((name) => !this.#rows.get(name)?.pass?.pending);
  }

  listPasses(targets: readonly TargetConfig[]): TargetPass[] {
    return targets
      .flatMap(({ name }) => this.#sites.get(name) ?? [])
      .flatMap((name) => this.#rows.get(name)?.pass ?? []);
  }

  listStatuses(configured: readonly TargetConfig[], swept: readonly TargetConfig[]): TargetStatus[] {
    return configured.flatMap(({ name: target, provider }): TargetStatus[] => {
      if (!swept.some(({ name }) => name === target))
        return [{ name: target, provider, state: 'not-swept', since: this.#startedAt, trend: [] }];
      return (this.#sites.get(target) ?? [target]).map((name) => {
        const { pass, ...row } = this.#ensureRow(name);
        const problem = pass && row.state !== 'ok' ? findProblem(pass) : undefined;
        return { name, provider, ...row, lastSuccessAt: pass?.target.lastSuccessAt, problem, trend: pass?.trend ?? [] };
      });
    });
  }

  #ensureRow(name: string): Row {
    const row = this.#rows.get(name) ?? { state: 'waiting', since: formatIsoTime(Date.now()) };
    this.#rows.set(name, row);
    return row;
  }
}
