import {
  CloudError,
  isLasting,
  type LabelContext,
  type Labeller,
  messageOf,
  type Operation,
  type Resource,
} from '../plugin/index.ts';
import type { Target } from './target.ts';

export function canLabel({ kinds }: Target, resource: Resource): boolean {
  return resource.host === undefined && kinds.some(({ name, labeller }) => name === resource.kind && labeller);
}

/** Without a value, the key is removed. */
interface Label {
  key: string;
  value?: string;
}

export interface LabelFailure {
  reason: string;
  /** What a person has to do, if another try would be refused too. */
  remedy?: string;
}

/** Writes or removes one of cloudreap's own tags. It gives the reason if the cloud refuses. */
export async function writeLabel(
  target: Target,
  resource: Resource,
  label: Label,
  signal: AbortSignal,
): Promise<string | undefined> {
  return (await tryLabel(target, resource, label, signal))?.reason;
}

/** The same, for a caller that also reports what to do about a refusal. */
export function tryLabel(
  target: Target,
  resource: Resource,
  { key, value }: Label,
  signal: AbortSignal,
): Promise<LabelFailure | undefined> {
  const labeller = target.kind(resource.kind).labeller as Labeller;
  return tryWrite(target, resource, signal, (context) =>
    value === undefined ? labeller.erase(resource, key, context) : labeller.write(resource, key, value, context),
  );
}

/** Makes one change to a resource's tags, and says why if the cloud refuses. */
export async function tryWrite(
  target: Target,
  resource: Resource,
  signal: AbortSignal,
  write: (context: LabelContext) => Promise<void>,
): Promise<LabelFailure | undefined> {
  // A later scan says whether it worked.
  const wait = async (operation: Operation): Promise<void> => {
    await target.deletions(target.kind(resource.kind)).watch(resource, signal, operation);
  };
  try {
    await write({ signal, wait });
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    const remedy = findRemedy(error);
    return { reason: target.redact(messageOf(error)), remedy: remedy && target.redact(remedy) };
  }
}

function findRemedy(error: unknown): string | undefined {
  if (!(error instanceof CloudError) || !isLasting(error)) return undefined;
  if (error.remedy !== undefined) return error.remedy;
  return error.kind === 'denied' ? 'use a login that may tag it' : "resolve what the cloud's answer names";
}
