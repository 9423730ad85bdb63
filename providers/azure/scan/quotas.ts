import { orNothing, type Quota, type QuotaSource } from 'cloudreap/plugin';
import { isNotFound } from '../client/errors.ts';
import { getNumber, getText } from '../client/records.ts';
import { type Cloud, COMPUTE_API, type Data, NETWORK_API } from '../kinds/shared/kind.ts';

type Measure = Quota['heldBy'];

const countKind =
  (wanted: string): Measure =>
  ({ kind }) =>
    Number(kind === wanted);

/** The quotas of each resource provider, keyed by Azure's own name for them in lower case. */
const NAMESPACES: {
  name: string;
  service: string;
  apiVersion: string;
  quotas: Record<string, [name: string, Measure]>;
}[] = [
  {
    name: 'Microsoft.Compute',
    ...COMPUTE_API,
    quotas: {
      cores: ['cores', ({ usage }) => usage?.cores ?? 0],
      virtualmachines: ['virtual machines', countKind('virtual-machine')],
      availabilitysets: ['availability sets', countKind('availability-set')],
    },
  },
  {
    name: 'Microsoft.Network',
    ...NETWORK_API,
    quotas: {
      virtualnetworks: ['virtual networks', countKind('virtual-network')],
      networkinterfaces: ['network interfaces', countKind('network-interface')],
      networksecuritygroups: ['network security groups', countKind('network-security-group')],
      publicipaddresses: ['public IPs', countKind('public-ip')],
      loadbalancers: ['load balancers', countKind('load-balancer')],
    },
  },
];

export function listQuotaSources({ arm, regions }: Cloud): QuotaSource[] {
  return [...regions].sort().flatMap((region) =>
    NAMESPACES.map(({ name: namespace, service, apiVersion, quotas }) => ({
      service,
      async read(signal): Promise<Quota[]> {
        const url = arm.rest.url(`${arm.root}/providers/${namespace}/locations/${region}/usages`, {
          'api-version': apiVersion,
        });
        const usages = await arm.rest.list({ service, signal, url }, (raw) => raw).catch(orNothing(isNotFound));
        return Object.entries(quotas).flatMap(([azureName, [name, measure]]) => {
          const usage = usages?.find((one) => getText(one, 'name.value')?.toLowerCase() === azureName);
          const used = getNumber(usage, 'currentValue');
          const limit = getNumber(usage, 'limit');
          const heldBy: Measure = (resource) =>
            (resource.data as Data | undefined)?.region === region ? measure(resource) : 0;
          return used === undefined ? [] : { name, region, used, limit, heldBy };
        });
      },
    })),
  );
}
