import { hasCode, orNothing } from 'cloudreap/plugin';
import { ignoreUnsupported } from './faults.ts';
import type { Soap } from './soap.ts';
import { element, leaf, parseTime, type Ref, reference, type Xml } from './xml.ts';

const POWERED_OFF = 'VmPoweredOffEvent';
const POWER_EVENTS = [POWERED_OFF, 'VmPoweredOnEvent', 'DrsVmPoweredOnEvent'];
const CREATION_EVENTS = ['VmCreatedEvent', 'VmClonedEvent', 'VmDeployedEvent', 'VmRegisteredEvent'];
/** One query returns no more than this, so a full reply may lack the latest event. */
const MAX_EVENTS = 1000;

/**
 * Reads when a VM was last powered off. Only an event records that, so the result is undefined if vCenter has discarded
 * the event or events cannot be read.
 */
export async function readPowerOffTime(soap: Soap, vm: Ref, signal: AbortSignal): Promise<string | undefined> {
  const events = await readEvents(soap, vm, POWER_EVENTS, signal);
  const latest = events?.toSorted((a, b) => Number(a.textAt('key')) - Number(b.textAt('key'))).at(-1);
  return latest?.type === POWERED_OFF ? parseTime(latest.textAt('createdTime')) : undefined;
}

/** Reads when a VM was created, cloned or registered. The result is undefined if events cannot be read. */
export async function readCreationEventTimes(soap: Soap, vm: Ref, signal: AbortSignal): Promise<string[] | undefined> {
  const events = await readEvents(soap, vm, CREATION_EVENTS, signal);
  return events?.flatMap((event) => parseTime(event.textAt('createdTime')) ?? []);
}

async function readEvents(
  soap: Soap,
  vm: Ref,
  types: readonly string[],
  signal: AbortSignal,
): Promise<Xml[] | undefined> {
  const on = await soap.session.use(signal, async ({ content }) => content.at('eventManager')?.ref);
  if (!on) return undefined;
  const filter = element(
    'filter',
    element('entity', reference('entity', vm), leaf('recursion', 'self')),
    types.map((type) => leaf('eventTypeId', type)),
  );
  const reply = await ignoreUnsupported(soap.call({ method: 'QueryEvents', on, args: [filter], signal })).catch(
    orNothing((error) => hasCode(error, 'NoPermission', 'NotImplemented', 'ManagedObjectNotFound')),
  );
  const events = reply?.all('returnval');
  return events && events.length < MAX_EVENTS ? events : undefined;
}
