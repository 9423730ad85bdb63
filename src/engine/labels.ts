import { type Labeller, messageOf, type Operation, type Resource } from '../plugin/index.ts';
import type { Target } from './target.ts';

export function canLabel({ kinds }: Target, resource: Resource): boolean {
  return resource.host === undefined && kinds.some(({ name, labeller }) => name === resource.kind && labeller);
}

/** Writes one of cloudreap's own tags or, without a value, removes it. It gives the reason if the cloud refuses. */
export async function writeLabel(
  target: Target,
  resource: Resource,
  { key, value }: { key: string; value?: string },
  signal: AbortSignal,
): Promise<string | undefined> {
  const kind = target.kind(resource.kind);
  const labeller = kind.labeller as Labeller;
  // A later scan says whether it worked.
  const wait = async (operation: Operation): Promise<void> => {
    await target.deletions(kind).watch(resource, signal, operation);
  };
  try {
    const context = { signal, wait };
    await (value === undefined
      ? labeller.erase(resource, key, context)
      : labeller.write(resource, key, value, context));
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    return target.redact(messageOf(error));
  }
}
