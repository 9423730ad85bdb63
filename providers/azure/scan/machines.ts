import { type Billing, copyWith, orNothing, type Usage } from 'cloudreap/plugin';
import { isRejected } from '../client/errors.ts';
import { toKey } from '../kinds/shared/lookup.ts';
import { isDeallocated, isRunning, virtualMachine } from '../kinds/virtual-machine.ts';
import type { Scan } from './context.ts';
import type { Drafts } from './drafts.ts';

const STATUS_ONLY = { 'api-version': virtualMachine.apiVersion ?? '', statusOnly: 'true' };

/** Adds power states and sizes. A machine whose state is unknown counts as running. */
export async function describeMachines(drafts: Drafts, { arm, log, skip, signal }: Scan): Promise<void> {
  if (skip.has('compute')) return;
  const machines = [...drafts.values()].filter(({ facts }) => facts.size);
  const readStates = async (): Promise<void> => {
    // An unowned machine matters too: while it runs, it could belong to a cluster that looks dead.
    if (!machines.some(({ kind }) => kind === virtualMachine)) return;
    const states = await log.read('compute', 'power states', () =>
      arm
        .list('compute', `${arm.root}/providers/${virtualMachine.type}`, STATUS_ONLY, signal, (record) => ({
          key: toKey(record.id),
          running: isRunning(record),
          deallocated: isDeallocated(record),
        }))
        .catch(orNothing(isRejected)),
    );
    for (const { key, running, deallocated } of states ?? []) {
      const draft = drafts.get(key);
      if (!draft || running === undefined) continue;
      const { resource, facts } = draft;
      resource.running = running;
      resource.status = running ? 'running' : 'stopped';
      resource.billing = copyWith<Billing>(resource.billing ?? {}, { isDeallocated: deallocated });
      if (!running) facts.unusedEvidence = deallocated ? 'it is deallocated' : 'it is stopped or has failed';
    }
  };
  const readSizes = async (): Promise<void> => {
    for (const { resource, facts } of machines) {
      if (!facts.size) continue;
      const { location, name, count } = facts.size;
      resource.billing = copyWith<Billing>(resource.billing ?? {}, { flavor: name, count });
      const size: Usage | undefined = (await arm.compute.readSizes(location.toLowerCase(), signal)).get(
        name.toLowerCase(),
      );
      if (size) resource.usage = { cores: (size.cores ?? 0) * count, ramMb: (size.ramMb ?? 0) * count };
    }
  };
  await Promise.all([readStates(), readSizes()]);
}
