import type { SimulatedOpenStack } from '../../../simulators/openstack/index.ts';
import type { Exchange } from '../../../simulators/shared/server.ts';
import type { Removal, RemovalWatcher } from '../harness/removals.ts';

const DATA_TABLES = ['volume', 'snapshot', 'backup', 'share', 'shareSnapshot'];

export function watchRemovals(cloud: SimulatedOpenStack): RemovalWatcher {
  const { tables } = cloud;

  function classify(table: string, row): Removal['type'] {
    const port = tables.port.get(table === 'trunk' ? row.port_id : row.id);
    if (table === 'server' || tables.server.get(port?.device_id ?? '')) return 'machine';
    const isRoot = table === 'volume' && (row.bootable || row.description?.startsWith('Root volume for '));
    return DATA_TABLES.includes(table) && !isRoot ? 'data' : 'other';
  }

  /** Emptying a container loses its data, so that counts as well as deleting it. */
  function listContainers({ method, url, body }: Exchange): Removal[] {
    const isBulk = url.searchParams.has('bulk-delete');
    if (!isBulk && method !== 'DELETE') return [];
    const names = (isBulk ? body : url.pathname).split(/[/\n]/);
    return tables.container
      .all()
      .filter(({ id, name }) => names.includes(name) && url.pathname.includes(id.split('/')[0]))
      .map(({ id }) => ({ key: id, type: 'data' }));
  }

  return {
    listRemovals(write) {
      if (write.service === 'object-store') return listContainers(write);
      const isForced = write.method === 'POST' && /force_?delete/i.test(write.body);
      if (write.method !== 'DELETE' && !isForced) return [];
      const key = write.url.pathname.split('/').at(isForced ? -2 : -1) ?? '';
      return Object.entries(tables).flatMap(([name, table]) => {
        const row = table.get(key);
        return row ? [{ key, type: classify(name, row) }] : [];
      });
    },
    listMachines: () => tables.server.all().map(({ id }) => id),
  };
}
