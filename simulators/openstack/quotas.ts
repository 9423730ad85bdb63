// This file reports usage and quotas in each service's format. The simulator does not enforce the limits.
import { json } from '../shared/server.ts';
import { type Call, type Handler, isTrue, refuse } from './api.ts';
import type { Kind } from './cloud.ts';
import type { Stored } from './model.ts';

interface Meter {
  count: (kind: Kind) => number;
  gigabytes: (kind: 'volume' | 'snapshot' | 'share') => number;
}

function createMeter({ cloud, admin, project: own }: Call, project: string): Meter {
  if (!admin && project !== own) refuse(403, "Policy doesn't allow this quota to be shown.", 'AdminRequired');
  const rows = (kind: Kind): unknown[] => cloud.tables[kind].all().filter((row) => row.project_id === project);
  return {
    count: (kind) => rows(kind).length,
    gigabytes: (kind) => (rows(kind) as Stored[]).reduce((sum, { size }) => sum + size, 0),
  };
}

function renderFigures({ cloud }: Call, field: 'in_use' | 'used' | undefined, used: Record<string, number>): object {
  return Object.fromEntries(
    Object.entries(used).map(([word, amount]) => {
      const limit = cloud.settings.quotas[word] ?? -1;
      return [word, field ? { limit, [field]: amount, reserved: 0 } : limit];
    }),
  );
}

export const showNovaQuota: Handler = (call, project) => {
  const { count } = createMeter(call, project);
  const instances = count('server');
  const { vcpus, ram } = call.cloud.settings.flavor;
  const used = { instances, cores: instances * vcpus, ram: instances * ram, server_groups: count('serverGroup') };
  return json(200, { quota_set: { id: project, ...renderFigures(call, 'in_use', used) } });
};

export const showNeutronQuota: Handler = (call, project) => {
  const { count } = createMeter(call, project);
  const used = {
    port: count('port'),
    trunk: count('trunk'),
    network: count('network'),
    subnet: count('subnet'),
    router: count('router'),
    floatingip: count('floatingIp'),
    security_group: count('securityGroup'),
  };
  return json(200, { quota: renderFigures(call, 'used', used) });
};

/** Octavia reports only the limit, and not the usage. */
export const showOctaviaQuota: Handler = (call, project) =>
  json(200, {
    quota: renderFigures(call, undefined, { load_balancer: createMeter(call, project).count('loadBalancer') }),
  });

export const showCinderQuota: Handler = (call, project) => {
  const { count, gigabytes } = createMeter(call, project);
  const used = {
    volumes: count('volume'),
    snapshots: count('snapshot'),
    backups: count('backup'),
    gigabytes: gigabytes('volume') + gigabytes('snapshot'),
  };
  const field = isTrue(call.query.get('usage')) ? 'in_use' : undefined;
  return json(200, { quota_set: { id: project, ...renderFigures(call, field, used) } });
};

export const showManilaQuota: Handler = (call, project) => {
  if (call.minor < 25) refuse(404, 'The resource could not be found.');
  const { count, gigabytes } = createMeter(call, project);
  const used = { shares: count('share'), gigabytes: gigabytes('share') };
  return json(200, { quota_set: { id: project, ...renderFigures(call, 'in_use', used) } });
};
