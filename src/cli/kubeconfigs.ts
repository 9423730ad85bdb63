// Reads `--kubeconfig` and `--context`.
import type { Surroundings } from '../files/paths.ts';
import { type KubeconfigChoice, listChoiceFiles, toChoices } from '../kubernetes/kubeconfig-choice.ts';
import { findDefaultKubeconfigs } from '../kubernetes/default-kubeconfigs.ts';
import { findInstallKubeconfig } from '../kubernetes/kubeconfig-files.ts';
import { UsageError } from '../plugin/index.ts';
import type { KubeconfigFlags } from './command.ts';

/**
 * Pairs each `--context` with its kubeconfig. With one `--kubeconfig`, every context belongs to it. With several, a
 * context belongs to the one before it. With none, the contexts are looked up in kubectl's default files.
 */
export function chooseKubeconfigs(flags: KubeconfigFlags, surroundings: Surroundings): KubeconfigChoice[] {
  const { kubeconfig: files = [], context: contexts = [], kubeconfigsBeforeContext = [] } = flags;
  if (!files.length) return chooseFromDefaults(contexts, surroundings);
  const owners = kubeconfigsBeforeContext.map((count) => (files.length === 1 ? 0 : count - 1));
  if (owners.includes(-1)) {
    throw new UsageError(
      `it is not clear which kubeconfig has the context "${contexts[0]}". Put each --context after its --kubeconfig`,
    );
  }
  return toChoices(
    files.flatMap((kubeconfig, fileIndex): KubeconfigChoice[] => {
      const own = contexts.filter((_context, index) => owners[index] === fileIndex);
      return own.length ? own.map((context) => ({ kubeconfig, context })) : [{ kubeconfig }];
    }),
  );
}

/** The default files are read only if a context is named, because their current context could be any cluster. */
function chooseFromDefaults(contexts: readonly string[], surroundings: Surroundings): KubeconfigChoice[] {
  if (!contexts.length) return [];
  const { searched, found } = findDefaultKubeconfigs(surroundings);
  const [kubeconfig, ...others] = found;
  if (kubeconfig === undefined) {
    throw new UsageError(
      `--context needs a kubeconfig, and there is none at ${searched.join(', ')}. Name one with --kubeconfig`,
    );
  }
  const mergedWith = others.length ? others : undefined;
  return toChoices(contexts.map((context) => ({ kubeconfig, mergedWith, context })));
}

/**
 * Lists the kubeconfigs as inputs for `checkResultFiles`, so that no result overwrites one. That includes the
 * kubeconfig that a teardown finds beside its metadata.json.
 */
export function listKubeconfigInputs(
  choices: readonly KubeconfigChoice[],
  metadataFile?: string,
): Record<string, string> {
  const found = findInstallKubeconfig(metadataFile);
  const files = [...choices.flatMap(listChoiceFiles), ...(found === undefined ? [] : [found])];
  return Object.fromEntries(files.map((file) => [`the kubeconfig ${file}`, file]));
}
