// A kubeconfig that the user named, together with the context to use in it.
import { statSync } from 'node:fs';
import { option, type OptionUse } from '../core/phrase.ts';
import { loadDocument } from '../files/document.ts';
import { resolvePath, type Surroundings } from '../files/paths.ts';
import { isRecord } from '../plugin/index.ts';

export interface KubeconfigChoice {
  kubeconfig: string;
  /** The other files that KUBECONFIG lists. They are merged with the first, as kubectl does. */
  mergedWith?: string[];
  /** By default the kubeconfig's current context. */
  context?: string;
  /** Whether the user named no context, so that `context` is the one that was current when a plan was saved. */
  wasCurrent?: boolean;
}

/** A path alone stands for the file's current context. */
export type GivenKubeconfig = string | KubeconfigChoice;

/** Turns paths into choices, and removes duplicates. */
export function toChoices(given: readonly GivenKubeconfig[]): KubeconfigChoice[] {
  const choices = given.map((one) => (typeof one === 'string' ? { kubeconfig: one } : one));
  return [...new Map(choices.map((choice) => [formatKubeconfigName(choice), choice])).values()];
}

/** Returns the context that the user asked for by name, if there is one. */
export function getNamedContext({ context, wasCurrent }: KubeconfigChoice): string | undefined {
  return wasCurrent ? undefined : context;
}

/** Returns the name by which messages refer to the choice. */
export function formatKubeconfigName(choice: KubeconfigChoice): string {
  const context = getNamedContext(choice);
  return context === undefined ? choice.kubeconfig : `${choice.kubeconfig} (${context})`;
}

export function listChoiceFiles({ kubeconfig, mergedWith = [] }: KubeconfigChoice): string[] {
  return [kubeconfig, ...mergedWith];
}

export function resolveChoicePath(choice: KubeconfigChoice, surroundings: Surroundings): KubeconfigChoice {
  return { ...choice, kubeconfig: resolvePath(choice.kubeconfig, surroundings) };
}

/** Lists the options with which a suggested command reads the same clusters, from any folder. */
export function listKubeconfigOptions(choices: readonly KubeconfigChoice[], surroundings: Surroundings): OptionUse[] {
  return choices.flatMap((choice) => [
    // No flag can merge files, so the command has to find them in KUBECONFIG again.
    option('kubeconfigs', choice.mergedWith ? [] : resolvePath(choice.kubeconfig, surroundings)),
    option('context', getNamedContext(choice) ?? []),
  ]);
}

/**
 * Writes down each file's current context, for a plan that will be saved. Otherwise `kubectl config use-context`
 * between the dry run and `apply` would make `apply` read another cluster.
 */
export function pinCurrentContexts(
  given: readonly GivenKubeconfig[],
  surroundings: Surroundings,
): Promise<KubeconfigChoice[]> {
  const pin = async (choice: KubeconfigChoice): Promise<KubeconfigChoice> => {
    const context = choice.context === undefined ? await readCurrentContext(choice, surroundings) : undefined;
    return context === undefined ? choice : { ...choice, context, wasCurrent: true };
  };
  return Promise.all(toChoices(given).map(pin));
}

async function readCurrentContext(choice: KubeconfigChoice, surroundings: Surroundings): Promise<string | undefined> {
  const path = resolvePath(choice.kubeconfig, surroundings);
  // A pipe can be read only once, and the login needs that read. The login also reports a missing file.
  if (!isRegularFile(path)) return undefined;
  const { value } = await loadDocument(path);
  const current = isRecord(value) ? value['current-context'] : undefined;
  return typeof current === 'string' && current !== '' ? current : undefined;
}

function isRegularFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
