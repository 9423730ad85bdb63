import type { Operation, Progress } from 'cloudreap/plugin';
import type { Arm } from '../../client/arm.ts';
import type { ArmRecord } from '../../client/records.ts';
import { disk } from '../disk.ts';
import { snapshot } from '../snapshot.ts';
import { findExport } from './exports.ts';

const CHECK_INTERVAL_MS = 60_000;

/** A disk that is exported after the last read stalls its group's deletion, and Azure reports nothing about that. */
export class GroupDeletion implements Operation {
  readonly #arm: Arm;
  readonly #groupId: string;
  readonly #operation: Operation;
  #checkedAt = performance.now();

  constructor(arm: Arm, groupId: string, operation: Operation) {
    this.#arm = arm;
    this.#groupId = groupId;
    this.#operation = operation;
  }

  get retryAfterMs(): number | undefined {
    return this.#operation.retryAfterMs;
  }

  async poll(signal: AbortSignal): ReturnType<Operation['poll']> {
    const progress = await this.#operation.poll(signal);
    if (progress !== 'pending' || performance.now() - this.#checkedAt < CHECK_INTERVAL_MS) return progress;
    this.#checkedAt = performance.now();
    return (await this.#findStall(signal)) ?? progress;
  }

  async #findStall(signal: AbortSignal): Promise<Progress | undefined> {
    // These listings fail if the group's deletion finishes in the meantime. The next poll then reports that.
    const listings = [disk, snapshot].map((kind) =>
      this.#arm.listType(this.#groupId, kind, signal, (record) => record).catch((): ArmRecord[] => []),
    );
    for (const record of (await Promise.all(listings)).flat()) {
      const exported = findExport(record);
      if (exported) return { stuck: `${record.name} ${exported.reason}`, remedy: exported.remedy };
    }
    return undefined;
  }
}
