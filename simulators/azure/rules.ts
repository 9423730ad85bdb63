import { json, type SimReply } from '../shared/server.ts';
import { dig, toGroupKey, isWithin, type Json, type Store, type Stored } from './store.ts';

export interface Fault {
  status: number;
  code: string;
  message: string;
  details?: object[];
}

export function refuse({ status, ...error }: Fault, headers?: Record<string, string>): SimReply {
  return json(status, { error }, headers);
}

/**
 * The error that Azure returns for deleting a resource that is in use. A type that Azure deletes regardless has no
 * entry.
 */
const IN_USE: Record<string, { status: number; code: string; by?: RegExp }> = {
  networkinterfaces: { status: 400, code: 'NicInUse' },
  publicipaddresses: { status: 400, code: 'PublicIPAddressCannotBeDeleted', by: /^(?!dnszones)/ },
  virtualnetworks: { status: 400, code: 'InUseSubnetCannotBeDeleted', by: /^(?!privatednszones|virtualnetworks\/)/ },
  'virtualnetworks/subnets': { status: 400, code: 'InUseSubnetCannotBeDeleted' },
  networksecuritygroups: { status: 400, code: 'InUseNetworkSecurityGroupCannotBeDeleted' },
  routetables: { status: 400, code: 'InUseRouteTableCannotBeDeleted' },
  natgateways: { status: 400, code: 'InUseNatGatewayCannotBeDeleted' },
  disks: { status: 409, code: 'OperationNotAllowed', by: /^virtualmachine/ },
  privatelinkservices: { status: 400, code: 'PrivateLinkServiceWithPrivateEndpointConnectionsCannotBeDeleted' },
  availabilitysets: { status: 409, code: 'OperationNotAllowed' },
  loadbalancers: {
    status: 400,
    code: 'LoadBalancerInUseByVirtualMachineScaleSet',
    by: /^(virtualmachinescalesets|privatelinkservices)$/,
  },
};
const MUST_BE_DELETED_FIRST = new Set([
  'privatednszones/virtualnetworklinks',
  'galleries/images',
  'galleries/images/versions',
]);

/** Lists the resources that must be deleted before this one can be. */
export function listBlockers(store: Store, stored: Stored): Stored[] {
  const rule = IN_USE[stored.noun];
  const users = rule ? store.listReferences(stored).map(({ from }) => from) : [];
  return [
    ...users.filter(({ noun }) => rule?.by?.test(noun) ?? true),
    ...store.listChildren(stored.key).filter(({ noun }) => MUST_BE_DELETED_FIRST.has(noun)),
  ];
}

/**
 * Lists the ids of blockers that are in no listing: services in a subnet, and the consumers of a private link service.
 */
export function listHiddenBlockers(store: Store, { key, noun, body }: Stored): string[] {
  if (noun === 'virtualnetworks') return store.listChildren(key).flatMap((child) => listHiddenBlockers(store, child));
  const path =
    noun === 'privatelinkservices'
      ? 'privateEndpointConnections.properties.privateEndpoint'
      : 'serviceAssociationLinks';
  return dig(body.properties, `${path}.id`).map(String);
}

export function isExported({ body }: Stored): boolean {
  return body.properties?.diskState === 'ActiveSAS';
}

/** Lists the resource groups that Azure deletes with this resource. */
export function listManagedGroups(store: Store, { key, type }: Stored): Stored[] {
  // No Compute or Network resource manages a group, and skipping them keeps a large simulation fast.
  if (/^Microsoft\.(Compute|Network)\//.test(type)) return [];
  return store
    .listByType('Microsoft.Resources/resourceGroups')
    .filter(({ body }) => typeof body.managedBy === 'string' && body.managedBy.toLowerCase() === key);
}

/** Azure Red Hat OpenShift, and AKS with its node group locked down, let nobody else change their group. */
export function checkDenyAssignment(store: Store, id: string): Fault | undefined {
  const { managedBy } = store.get(toGroupKey(id))?.body ?? {};
  const manager = typeof managedBy === 'string' ? store.get(managedBy) : undefined;
  const isLockedDown = dig(manager?.body, 'properties.nodeResourceGroupProfile.restrictionLevel')[0] === 'ReadOnly';
  if (!isLockedDown && manager?.noun !== 'openshiftclusters') return undefined;
  return { status: 403, code: 'DenyAssignmentAuthorizationFailed', message: 'A deny assignment refuses the access.' };
}

export function checkInUse(store: Store, stored: Stored): Fault | undefined {
  if (isExported(stored)) {
    const message = `There is an active shared access signature outstanding for ${stored.id}.`;
    return { status: 409, code: 'OperationNotAllowed', message };
  }
  const blocker = listBlockers(store, stored)[0]?.id ?? listHiddenBlockers(store, stored)[0];
  const { status, code } = IN_USE[stored.noun] ?? { status: 409, code: 'CannotDeleteResource' };
  return blocker ? { status, code, message: `${stored.id} is in use by ${blocker} and cannot be deleted.` } : undefined;
}

/** A lock at or above it stops a delete, and so does one on anything inside it. Only ReadOnly stops an update. */
export function checkLocks(store: Store, key: string, action: 'delete' | 'update'): Fault | undefined {
  const lock = store
    .listByType('Microsoft.Authorization/locks')
    .find(({ parent, body }) =>
      action === 'delete'
        ? isWithin(key, parent) || isWithin(parent, key)
        : isWithin(key, parent) && body.properties?.level === 'ReadOnly',
    );
  return (
    lock && {
      status: 409,
      code: 'ScopeLocked',
      message: `The scope '${key}' cannot perform ${action} operation because '${lock.parent}' is locked.`,
    }
  );
}

/** Lists the resources that Azure deletes with this one, whoever owns them. */
export function listCascaded(store: Store, { noun, body }: Stored): Stored[] {
  const flagged = (path: string, option: string, id: string): unknown[] =>
    dig(body.properties, path).flatMap((one) => (dig(one, option)[0] === 'Delete' ? dig(one, id) : []));
  const ids = [
    ...flagged('storageProfile.osDisk', 'deleteOption', 'managedDisk.id'),
    ...flagged('storageProfile.dataDisks', 'deleteOption', 'managedDisk.id'),
    ...flagged('networkProfile.networkInterfaces', 'properties.deleteOption', 'id'),
    ...flagged('ipConfigurations.properties.publicIPAddress', 'properties.deleteOption', 'id'),
    ...(noun === 'privateendpoints' ? dig(body.properties, 'networkInterfaces.id') : []),
  ];
  return ids.flatMap((id) => store.get(String(id)) ?? []);
}

/** A load balancer must keep at least one front end, and every front end and probe that its rules name. */
export function checkLoadBalancer(properties: Json): Fault | undefined {
  const lacks = (list: string, reference: string): boolean =>
    dig(properties, `loadBalancingRules.properties.${reference}.id`).some(
      (id) =>
        !dig(properties, `${list}.name`).some((name) =>
          String(id)
            .toLowerCase()
            .endsWith(`/${String(name).toLowerCase()}`),
        ),
    );
  if (!dig(properties, 'frontendIPConfigurations').length)
    return { status: 400, code: 'LoadBalancerMustHaveFrontendIPConfiguration', message: 'It needs a front end.' };
  if (!lacks('frontendIPConfigurations', 'frontendIPConfiguration') && !lacks('probes', 'probe')) return undefined;
  return { status: 400, code: 'InvalidResourceReference', message: 'A rule names something that was not found.' };
}
