import { dig, type Json, type Store, type Stored } from './store.ts';

const IN_GENERIC_LISTING =
  /^(?!(private)?dnszones\/[a-z]{1,5}$|virtualnetworks\/|roleassignments$|locks$|resourcegroups$)/;

export function isTracked({ noun }: Stored): boolean {
  return IN_GENERIC_LISTING.test(noun);
}

export function isRecordSet({ noun }: Stored): boolean {
  return /^(private)?dnszones\/[a-z]{1,5}$/.test(noun);
}

export function etagOf({ version }: Stored): string {
  return `W/"${version}"`;
}

/** Compute spells a group's name in capitals, in ids and references alike. */
function shout(id: string): string {
  return id.replace(/(?<=\/resourceGroups\/)[^/]+/, (name) => name.toUpperCase());
}

function head({ id, type, body }: Stored): Json {
  return {
    id: type.startsWith('Microsoft.Compute/') ? shout(id) : id,
    name: id.slice(id.lastIndexOf('/') + 1),
    type,
    location: body.location ?? 'centralus',
    tags: body.tags,
  };
}

function machinesOn(store: Store, stored: Stored): string[] {
  return store.referencesTo(stored).flatMap(({ from }) => (from.noun === 'virtualmachines' ? from.id : []));
}

/** A row of the generic listing, which has no properties. */
export function summaryOf(store: Store, stored: Stored, withTimes: boolean): Json {
  const managedBy = stored.noun === 'disks' ? machinesOn(store, stored)[0] : stored.body.managedBy;
  // Azure writes seven digits of a second.
  const createdTime = withTimes ? new Date(stored.createdAt).toISOString().replace('Z', '0000Z') : undefined;
  const changedTime = withTimes && stored.changedAt ? new Date(stored.changedAt).toISOString() : undefined;
  return { ...head(stored), managedBy, createdTime, changedTime };
}

export function powerStateOf(stored: Stored): Json {
  const statuses = [
    { code: 'ProvisioningState/succeeded' },
    { code: `PowerState/${stored.stopped ? 'deallocated' : 'running'}` },
  ];
  return { ...head(stored), tags: undefined, properties: { instanceView: { statuses } } };
}

export function withPowerState(store: Store, stored: Stored): Json {
  const [whole, power] = [viewOf(store, stored), powerStateOf(stored)];
  return { ...whole, properties: { ...(whole.properties as Json), ...(power.properties as Json) } };
}

/** The whole body, as its own provider sends it. */
export function viewOf(store: Store, stored: Stored): Json {
  const properties = { ...stored.body.properties, ...derived(store, stored), provisioningState: stored.state };
  return { ...stored.body, ...summaryOf(store, stored, false), etag: etagOf(stored), properties };
}

function derived(store: Store, stored: Stored): Json {
  const children = (noun: string): Json[] =>
    store
      .childrenOf(stored.key)
      .filter((child) => child.noun === `${stored.noun}/${noun}`)
      .map((child) => viewOf(store, child));
  const users = (noun: string, suffix = '', to?: string): { id: string }[] =>
    store
      .referencesTo(stored)
      .flatMap((one) => (one.from.noun === noun && (!to || one.to === to) ? { id: one.from.id + suffix } : []));
  const addresses = (): { id: string }[] => [
    ...users('networkinterfaces', '/ipConfigurations/primary'),
    ...users('loadbalancers', '/frontendIPConfigurations/front'),
    ...users('bastionhosts', '/bastionHostIpConfigurations/primary'),
    ...users('virtualmachinescalesets', '/virtualMachines/0/networkInterfaces/nic/ipConfigurations/primary'),
  ];
  switch (stored.noun) {
    case 'virtualnetworks':
      return { subnets: children('subnets'), virtualNetworkPeerings: children('virtualnetworkpeerings') };
    case 'virtualnetworks/subnets':
      return { ipConfigurations: addresses() };
    case 'publicipaddresses':
      return { ipConfiguration: addresses()[0], natGateway: users('natgateways')[0] };
    case 'networkinterfaces':
      return {
        virtualMachine: users('virtualmachines').map(({ id }) => ({ id: shout(id) }))[0],
        privateEndpoint: users('privateendpoints')[0],
      };
    case 'networksecuritygroups':
    case 'routetables':
    case 'natgateways':
      return { subnets: users('virtualnetworks/subnets'), networkInterfaces: users('networkinterfaces') };
    case 'privatednszones':
      return { numberOfVirtualNetworkLinks: children('virtualnetworklinks').length };
    case 'availabilitysets':
      return { virtualMachines: users('virtualmachines') };
    case 'disks':
      return {
        diskState: machinesOn(store, stored).length ? 'Attached' : (stored.body.properties?.diskState ?? 'Unattached'),
        timeCreated: new Date(stored.createdAt).toISOString(),
      };
    case 'loadbalancers':
      return {
        backendAddressPools: dig(stored.body, 'properties.backendAddressPools').map((pool) => {
          const { name, properties } = pool as { name: string; properties?: Json };
          const id = `${stored.id}/backendAddressPools/${name}`;
          return {
            id,
            name,
            properties: {
              ...properties,
              backendIPConfigurations: users('networkinterfaces', '/ipConfigurations/primary', id.toLowerCase()),
            },
          };
        }),
      };
    default:
      return {};
  }
}
