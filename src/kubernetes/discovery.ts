import { z } from 'zod';
import type { KubernetesClient } from './client.ts';

const groupList = z.object({
  groups: z.array(z.object({ name: z.string(), versions: z.array(z.object({ groupVersion: z.string() })) })),
});
const resourceList = z.object({ resources: z.array(z.object({ name: z.string(), kind: z.string().optional() })) });

export interface ApiKind {
  /** Empty for the core group. */
  group: string;
  kind: string;
  /** Only a kind outside the core group may leave it out. */
  plural?: string;
}

/**
 * Uses API discovery to find the path of each list. A 403 or 404 from the list itself would not prove that its
 * definition is missing.
 */
export async function discoverPaths<List extends ApiKind>(
  client: KubernetesClient,
  lists: readonly List[],
  signal: AbortSignal,
): Promise<Map<List, string>> {
  const paths = new Map<List, string>(
    lists.flatMap((list) => (list.group ? [] : [[list, `/api/v1/${list.plural}`] as const])),
  );
  const { groups } = await client.getRequired('/apis', groupList, signal);
  const wanted = groups.filter(({ name }) => lists.some(({ group }) => group === name));
  await Promise.all(
    wanted.map(async ({ name, versions }) => {
      for (const { groupVersion } of versions) {
        const missing = lists.filter((list) => list.group === name && !paths.has(list));
        const { resources } = missing.length
          ? await client.getRequired(`/apis/${groupVersion}`, resourceList, signal)
          : { resources: [] };
        for (const list of missing) {
          const served = resources.find(({ name: plural, kind }) =>
            list.plural ? plural === list.plural : kind === list.kind && !plural.includes('/'),
          );
          if (served) paths.set(list, `/apis/${groupVersion}/${served.name}`);
        }
      }
    }),
  );
  return paths;
}
