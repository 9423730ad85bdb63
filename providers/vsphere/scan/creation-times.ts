// A clone can report its template's date, so a command that deletes by age has to ask vCenter's events too.
import type { Resource, ScanLog } from 'cloudreap/plugin';
import { readCreationEventTimes } from '../client/events.ts';
import type { EntityData } from '../kinds/shared/entity.ts';

/** Corrects the dates of VMs and templates. It remembers each answer, because a VM is created only once. */
export class CreationTimes {
  readonly #known = new Map<string, readonly string[] | undefined>();

  async correct(
    all: readonly Resource[],
    isWanted: (vm: Resource) => boolean,
    log: ScanLog,
    signal: AbortSignal,
  ): Promise<void> {
    const vms = all.filter(({ kind }) => kind === 'vm' || kind === 'template') as Resource<EntityData>[];
    const templateDates = new Set(vms.flatMap(({ kind, createdAt }) => (kind === 'template' ? createdAt : [])));
    const correctOne = async (vm: Resource<EntityData>): Promise<void> => {
      const { key, kind, createdAt, claims, data } = vm;
      if (!this.#known.has(key))
        await log.read('inventory', data.vcenter.scope('VM events'), async () => {
          this.#known.set(key, await readCreationEventTimes(data.vcenter.soap, data.ref, signal));
        });
      const times = this.#known.get(key);
      // vCenter discards old events. A VM without one is still in doubt if it has the very date of a template.
      if (!times || (!times.length && kind === 'vm' && templateDates.has(createdAt))) return;
      vm.createdAt = [...times, createdAt ?? []]
        .flat()
        .sort((a, b) => Date.parse(a) - Date.parse(b))
        .at(-1);
      // The guards date a cluster in the same way in every command.
      if (claims.every(({ strength }) => strength === 'hint')) vm.dating = undefined;
    };
    await Promise.all(vms.filter(isWanted).map(correctOne));
  }
}
