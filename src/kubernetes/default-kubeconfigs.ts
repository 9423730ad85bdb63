import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { resolvePath, type Surroundings } from '../files/paths.ts';
import { checkPath } from '../plugin/index.ts';

/** Looks for the files that kubectl reads by default: those that KUBECONFIG lists, or else ~/.kube/config. */
export function findDefaultKubeconfigs(surroundings: Surroundings): { searched: string[]; found: string[] } {
  const listed = checkPath(surroundings.env.KUBECONFIG ?? '', 'KUBECONFIG');
  const searched = (listed || '~/.kube/config').split(delimiter).filter(Boolean);
  const found = searched.map((path) => resolvePath(path, surroundings)).filter((path) => existsSync(path));
  return { searched, found };
}
