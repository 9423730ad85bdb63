import { dig, type Json, type Store, type Stored } from './store.ts';

const IN_GENERIC_LISTING =
  /^(?!(private)?dnszones\/[a-z]{1,5}$|virtualnetworks\/|roleassignments$|locks$|resourcegroups$)/;

export function isTracked({ noun }: Stored): boolean {
  return IN_GENERIC_LISTING.test(noun);
}

export function isRecordSet({ noun }: Stored): boolean {
  return /^(private)?dnszones\/[a-z]{1,5}$/.test(noun);
}

export function formatEtag({ version }: Stored): string {
  return `W/"${version}"`;
}

/** Compute spells a group's name in capitals, in ids and references alike. */
function upperCaseGroup(id: string): string {
  return id.replace(/(?<=\/resourceGroups\/)[^/]+/, (name) => name.toUpperCase());
}

function renderHead({ id, type, body }: Stored): Json {
  return {
    id: type.startsWith('Microsoft.Compute/') ? upperCaseGroup(id) : id,
    name: id.slice(id.lastIndexOf('/') + 1),
    type,
    location: body.location ?? 'centralus',
    tags: body.tags,
  };
}

function listUsingMachines(store: Store, stored: Stored): string[] {
  return store.listReferences(stored).flatMap(({ from }) => (from.noun === 'virtualmachines' ? from.id : []));
}

/** Renders a row of the generic listing, which has no `properties`. */
export function renderSummary(store: Store, stored: Stored, withTimes: boolean): Json {
  const managedBy = stored.noun === 'disks' ? listUsingMachines(store, stored)[0] : stored.body.managedBy;
  // Azure writes seven digits of a second.
  const createdTime = withTimes ? new Date(stored.createdAt).toISOString().replace('Z', '0000Z') : undefined;
  const changedTime = withTimes && stored.changedAt ? new Date(stored.changedAt).toISOString() : undefined;
  return { ...renderHead(stored), identity: stored.body.identity, managedBy, createdTime, changedTime };
}

export function renderPowerState(stored: Stored): Json {
  const statuses = [
    { code: 'ProvisioningState/succeeded' },
    { code: `PowerState/${stored.stopped ? 'deallocated' : 'running'}` },
  ];
  return { ...renderHead(stored), tags: undefined, properties: { instanceView: { statuses } } };
}

export function renderWithPowerState(store: Store, stored: Stored): Json {
  const whole = renderBody(store, stored);
  const power = renderPowerState(stored);
  return { ...whole, properties: { ...(whole.properties as Json), ...(power.properties as Json) } };
}

/** Renders the whole body, as the type's own resource provider sends it. */
export function renderBody(store: Store, stored: Stored): Json {
  const properties = { ...stored.body.properties, ...deriveProperties(store, stored), provisioningState: stored.state };
  return { ...stored.body, ...renderSummary(store, stored, false), etag: formatEtag(stored), properties };
}

function renderDiskState(store: Store, disk: Stored): unknown {
  const machines = listUsingMachines(store, disk);
  if (!machines.length) return disk.body.properties?.diskState ?? 'Unattached';
  return machines.every((id) => store.get(id)?.stopped) ? 'Reserved' : 'Attached';
}

function deriveProperties(store: Store, stored: Stored): Json {
  const children = (noun: string): Json[] =>
    store
      .listChildren(stored.key)
      .filter((child) => child.noun === `${stored.noun}/${noun}`)
      .map((child) => renderBody(store, child));
  const users = (noun: string, suffix = '', to?: string): { id: string }[] =>
    store
      .listReferences(stored)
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
        virtualMachine: users('virtualmachines').map(({ id }) => ({ id: upperCaseGroup(id) }))[0],
        privateEndpoint: users('privateendpoints')[0],
      };
    case 'networksecuritygroups':
    case 'routetables':
    case 'natgateways':
      return { subnets: users('virtualnetworks/subnets'), networkInterfaces: users('networkinterfaces') };
    case 'privatednszones':
      return { numberOfVirtualNetworkLinks: children('virtualnetworklinks').length };
    case 'dnszones':
      return { numberOfRecordSets: store.listChildren(stored.key).length };
    case 'availabilitysets':
      return { virtualMachines: users('virtualmachines') };
    case 'disks':
      return {
        diskState: renderDiskState(store, stored),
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
