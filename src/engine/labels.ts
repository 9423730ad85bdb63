import { type LabelContext, type Labeller, messageOf, type Operation, type Resource } from '../plugin/index.ts';
import type { Target } from './target.ts';

export function canLabel({ kinds }: Target, resource: Resource): boolean {
  return resource.host === undefined && kinds.some(({ name, labeller }) => name === resource.kind && labeller);
}

/** Writes one of cloudreap's own tags or, without a value, removes it. It gives the reason if the cloud refuses. */
export function writeLabel(
  target: Target,
  resource: Resource,
  { key, value }: { key: string; value?: string },
  signal: AbortSignal,
): Promise<string | undefined> {
  const labeller = target.kind(resource.kind).labeller as Labeller;
  return tryWrite(target, resource, signal, (context) =>
    value === undefined ? labeller.erase(resource, key, context) : labeller.write(resource, key, value, context),
  );
}

/** Makes one change to a resource's tags, and gives the reason if the cloud refuses. */
export async function tryWrite(
  target: Target,
  resource: Resource,
  signal: AbortSignal,
  write: (context: LabelContext) => Promise<void>,
): Promise<string | undefined> {
  // A later scan says whether it worked.
  const wait = async (operation: Operation): Promise<void> => {
    await target.deletions(target.kind(resource.kind)).watch(resource, signal, operation);
  };
  try {
    await write({ signal, wait });
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    return target.redact(messageOf(error));
  }
}
