import type { TargetConfig } from '../config/config.ts';
import type { TargetStatus } from '../core/sweep/status.ts';
import { isoTime } from '../core/time.ts';
import type { TargetPass } from '../sweeper/sweeper.ts';

interface Row extends Pick<TargetStatus, 'state' | 'since' | 'passStartedAt'> {
  pass?: TargetPass;
}

function stateAfter({ target: { outcome, exitCode } }: TargetPass): Row['state'] {
  return outcome === 'busy' ? 'busy' : exitCode === 0 ? 'ok' : exitCode === 3 ? 'blocked' : 'failing';
}

function problemIn({ target, gaps, clusters }: TargetPass): string | undefined {
  const obstacles = clusters.flatMap(({ id, obstacle }) => (obstacle ? `${id}: ${obstacle}` : []));
  const unread = gaps.map(({ scope, message }) => `${scope}: ${message}`);
  return [...target.errors, ...unread, target.refusal, target.pruneRefusal, ...obstacles].find(Boolean);
}

/** Each place's latest pass, and how long it has been as it is. */
export class Board {
  readonly #startedAt = isoTime(Date.now());
  /** For each target of the config, the names of the places that it stands for. */
  readonly #places = new Map<string, string[]>();
  readonly #rows = new Map<string, Row>();

  /** Gives the places that the target no longer stands for. */
  place(target: string, names: string[]): string[] {
    const gone = (this.#places.get(target) ?? []).filter((name) => !names.includes(name));
    for (const name of gone) this.#rows.delete(name);
    for (const name of names) this.#row(name);
    this.#places.set(target, names);
    return gone;
  }

  has(name: string): boolean {
    return this.#rows.has(name);
  }

  begin(name: string): void {
    this.#row(name).passStartedAt = isoTime(Date.now());
  }

  end(pass: TargetPass): void {
    const [row, state] = [this.#row(pass.target.name), stateAfter(pass)];
    const since = state === row.state ? row.since : isoTime(Date.now());
    this.#rows.set(pass.target.name, { state, since, pass });
  }

  passesOf(targets: readonly TargetConfig[]): TargetPass[] {
    return targets
      .flatMap(({ name }) => this.#places.get(name) ?? [])
      .flatMap((name) => this.#rows.get(name)?.pass ?? []);
  }

  statusOf(configured: readonly TargetConfig[], swept: readonly TargetConfig[]): TargetStatus[] {
    return configured.flatMap(({ name: target, provider }): TargetStatus[] => {
      if (!swept.some(({ name }) => name === target))
        return [{ name: target, provider, state: 'not-swept', since: this.#startedAt, trend: [] }];
      return (this.#places.get(target) ?? [target]).map((name) => {
        const { pass, ...row } = this.#row(name);
        const problem = pass && row.state !== 'ok' ? problemIn(pass) : undefined;
        return { name, provider, ...row, lastSuccessAt: pass?.target.lastSuccessAt, problem, trend: pass?.trend ?? [] };
      });
    });
  }

  #row(name: string): Row {
    const row = this.#rows.get(name) ?? { state: 'waiting', since: isoTime(Date.now()) };
    this.#rows.set(name, row);
    return row;
  }
}
