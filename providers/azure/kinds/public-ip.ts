import type { Purpose } from 'cloudreap/plugin';
import { type ArmRecord, idsAt, tagOf, textAt, textsAt } from '../client/records.ts';
import { servicesOf } from '../marks/claims.ts';
import { SERVICE_NAME } from './frontend.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

export const BOUND = "is bound to something that is no Service's front end";
export const UNDER_NO_NAME = 'is under the name kubernetes, which other clusters can have too';

export const publicIp: AzureKind = {
  name: 'public-ip',
  type: 'Microsoft.Network/publicIPAddresses',
  ...NETWORK_API,
  listing: 'always',
  reportsIdle: true,
  needs: ['network-interface', 'load-balancer', 'nat-gateway'],
  describe(record) {
    const usedBy = idsAt(record, 'properties.ipConfiguration', 'properties.natGateway');
    const diesWithUser = textAt(record, 'properties.deleteOption')?.toLowerCase() === 'delete';
    const unnamed = tagOf(record, 'k8s-azure-cluster-name') === 'kubernetes' && servicesOf(record);
    return {
      traits: {
        idle: usedBy.length || !record.properties ? undefined : 'bound to nothing',
        usage: { floatingIps: 1 },
        purpose: purposeOf(record, unnamed ? UNDER_NO_NAME : usedBy.length ? BOUND : undefined),
      },
      usedBy,
      diesWith: diesWithUser ? usedBy.find((id) => /\/networkInterfaces\//i.test(id)) : undefined,
      uses: idsAt(record, 'properties.publicIPPrefix'),
      addresses: textsAt(record, 'properties.ipAddress', 'properties.dnsSettings.fqdn', 'id'),
      groupEvidence: unnamed ? 'Service address under the name kubernetes in' : undefined,
    };
  },
};

function purposeOf(record: ArmRecord, inUse: string | undefined): Purpose | undefined {
  const services = servicesOf(record)
    ?.split(',')
    .flatMap((service) => service.trim() || []);
  if (!services?.length || !record.properties) return undefined;
  const names = [...textsAt(record, 'properties.ipAddress'), ...(SERVICE_NAME.exec(record.name.toLowerCase()) ?? [])];
  return {
    type: 'service',
    names,
    objects: services.map((service) => `service ${service}`),
    recordedAs: 'address',
    inUse,
  };
}
