import { isLasting, messageOf } from '../errors.ts';
import type { ScanRequest } from '../scan-request.ts';
import type { Gap, Inventory } from '../inventory.ts';
import type { Resource } from '../resource.ts';

/**
 * Records which listings of a scan succeeded and which failed, so that a failed listing is never mistaken for an empty
 * one.
 */
export class ScanLog {
  readonly #request: ScanRequest;
  readonly #gaps: Gap[] = [];
  readonly #scanned = new Set<string>();
  readonly #declared = new Set<string>();
  readonly #warnings = new Set<string>();

  constructor(request: ScanRequest) {
    this.#request = request;
  }

  /**
   * Runs one listing, which `scope` names. It returns undefined if the service is skipped or the listing fails. The
   * callback should return undefined if this cloud lacks the feature.
   */
  async read<Value>(service: string, scope: string, read: () => Promise<Value>): Promise<Value | undefined> {
    this.declare(scope);
    if (this.#request.skip.has(service)) return undefined;
    try {
      const value = await read();
      if (value !== undefined) this.#scanned.add(scope);
      return value;
    } catch (error) {
      this.#request.signal.throwIfAborted();
      this.addGap({ service, scope, message: messageOf(error), ...(isLasting(error) && { lasting: true }) });
      return undefined;
    }
  }

  /** Registers a scope that resources may name in `needs`, even though this scan may not read it. */
  declare(scope: string): void {
    this.#declared.add(scope);
  }

  addGap(gap: Gap): void {
    if (!this.#gaps.some(({ scope, message }) => scope === gap.scope && message === gap.message)) this.#gaps.push(gap);
  }

  /**
   * Reports a failed read that is harmless because of the cloud's own safeguards. Report any other failure with
   * `addGap`.
   */
  warn(message: string): void {
    this.#warnings.add(message);
  }

  inventory(resources: Resource[], machineScopes?: string[]): Inventory {
    const failed = new Set(this.#gaps.map(({ scope }) => scope));
    const scanned = [...this.#scanned].filter((scope) => !failed.has(scope)).sort();
    const gaps = this.#gaps.toSorted((a, b) => a.scope.localeCompare(b.scope));
    const unread = [...this.#declared].filter((scope) => !failed.has(scope) && !this.#scanned.has(scope));
    return { resources, gaps, scanned, unread, machineScopes, warnings: [...this.#warnings].sort() };
  }
}
