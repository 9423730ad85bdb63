import type { Resource } from '../../../src/plugin/index.ts';
import { isAtLeast } from '../client/discovery.ts';
import { unlessMissing } from '../client/errors.ts';
import { linksTo, type OpenStackKind, type Scan } from '../kind.ts';
import { metadataClaims } from '../marks/claims.ts';
import { factsOf } from '../marks/facts.ts';
import { indexBy, type Project } from '../project.ts';
import type { Backup } from '../records.ts';
import { CINDER_CLUSTER_KEY, listStored, type Store, storedActions } from '../storage.ts';

const STORE: Store = { scope: 'backup', plural: 'backups', singular: 'backup' };

const backupsOf = indexBy('backup', (record) => [record.volume_id]);

export const backup: OpenStackKind = {
  name: 'backup',
  service: 'block-storage',
  lists: { backup: list },
  describe: (project) => project.all('backup').map((record) => describe(project, record)),
  actions: (api, cloud) => storedActions(api, cloud, STORE),
};

/** Before 3.43 a backup has no metadata, so no cluster can have marked one. A cloud may also turn backups off. */
async function list({ api, cloud, signal }: Scan): Promise<Backup[] | undefined> {
  const { microversion } = await api.endpoint(signal);
  return isAtLeast(microversion, '3.43') ? unlessMissing(listStored<Backup>(api, cloud, STORE, signal)) : undefined;
}

function describe(project: Project, record: Backup): Resource {
  // Within one second, a full backup came before the increments on it.
  const time = (item: Backup): string => `${item.created_at} ${Number(item.is_incremental ?? false)}`;
  const earlier = record.is_incremental
    ? backupsOf(project, record.volume_id).filter((other) => time(other) < time(record))
    : [];
  const base = earlier.sort((a, b) => time(a).localeCompare(time(b))).at(-1);
  return {
    ...factsOf('backup', record),
    claims: metadataClaims(record.metadata, CINDER_CLUSTER_KEY, 'controller'),
    links: linksTo('uses', 'backup', [base?.id]),
    holdsData: true,
    data: undefined,
  };
}
