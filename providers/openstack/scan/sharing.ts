// Finds what a project offers to other projects. A member cannot see who uses such a resource, so a purge keeps it.
import { type Exemption, hasStatus, quoteArgument } from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import { type BaseRecord, type Image, type Port, readProjectId, type Server, type Subnet } from '../client/records.ts';
import { listByMarker, PAGE_SIZE } from '../client/paging.ts';
import { SERVERS } from '../kinds/server.ts';
import { lacksExtension, show, SUBNETS } from '../kinds/shared/neutron.ts';
import type { Cloud, Scan } from './context.ts';
import { isRouterInterface } from './topology.ts';

/** A resource that is not only its project's. Its `id` is that of the resource. */
export interface Sharing extends BaseRecord {
  exemption: Exemption;
}

interface RbacPolicy extends BaseRecord {
  object_id: string;
  target_tenant?: string;
  target_project?: string;
}

const RBAC_POLICIES = { path: '/rbac-policies', key: 'rbac_policies', query: { limit: PAGE_SIZE } };
const STOP_SHARING = 'stop sharing it to have it deleted';

export const SHARED: Exemption = { reason: 'is shared with other projects', remedy: STOP_SHARING };

/** The listing has no project filter, because a policy that an admin has created belongs to the admin's project. */
export async function listRbacSharings(scan: Scan): Promise<Sharing[] | undefined> {
  const policies = await listByMarker<RbacPolicy>(scan.api, RBAC_POLICIES, scan.signal).catch(
    async (error: unknown) => {
      if (hasStatus(error, 404) && (await lacksExtension(scan, 'rbac-policies'))) return undefined;
      throw error;
    },
  );
  return policies?.flatMap(({ id, object_id, target_project, target_tenant }) => {
    const remedy = `stop sharing it with \`openstack network rbac delete ${quoteArgument(id)}\` to have it deleted`;
    const isOwn = (target_project ?? target_tenant) === scan.cloud.projectId;
    return isOwn ? [] : { id: object_id, exemption: { ...SHARED, remedy } };
  });
}

/** Lists the project's router interfaces that are the gateway of another project's subnet. */
export async function listForeignGateways({ api, cloud, signal, awaitListing }: Scan): Promise<Sharing[]> {
  const [ports, subnets, routers] = await Promise.all([
    awaitListing('port'),
    awaitListing('subnet'),
    awaitListing('router'),
  ]);
  const own = new Set(
    [...subnets, ...routers].flatMap((one) => (readProjectId(one) === cloud.projectId ? one.id : [])),
  );
  const check = async ({ id, fixed_ips: addresses = [] }: Port): Promise<Sharing[]> => {
    for (const { subnet_id, ip_address } of addresses.filter((address) => !own.has(address.subnet_id))) {
      const subnet = await show<Subnet>(api, SUBNETS, subnet_id, signal);
      if (!subnet || subnet.gateway_ip === ip_address)
        return [{ id, exemption: { reason: "is the gateway of another project's subnet" } }];
    }
    return [];
  };
  const interfaces = ports.filter((port) => isRouterInterface(port) && own.has(port.device_id ?? ''));
  return (await Promise.all(interfaces.map(check))).flat();
}

export async function listImageSharings({ api, cloud, signal, awaitListing }: Scan): Promise<Sharing[]> {
  const check = async (image: Image): Promise<Sharing[]> => {
    const exemption = await readImageExemption(api, cloud, image, signal);
    return exemption ? [{ id: image.id, exemption }] : [];
  };
  return (await Promise.all((await awaitListing('image')).map(check))).flat();
}

/** `shared` is Glance's default visibility, and means nothing until the image has a member. */
export async function readImageExemption(
  api: Api,
  cloud: Cloud,
  { id, visibility }: Image,
  signal: AbortSignal,
): Promise<Exemption | undefined> {
  if (visibility === 'public' || visibility === 'community') return SHARED;
  const members =
    visibility === 'private'
      ? []
      : await ignoreNotFound(api.readList({ path: path`/images/${id}/members` }, 'members', signal));
  if (members?.length) return SHARED;
  // An admin can boot a server in any project from an image that is not shared.
  const nova = cloud.api('compute');
  if (!cloud.isAdmin || !nova.exists()) return undefined;
  const servers = await listByMarker<Server>(nova, { ...SERVERS, query: { all_tenants: 1, image: id } }, signal);
  const isForeignUser = (server: Server): boolean =>
    Boolean(server.image && server.image.id === id) && readProjectId(server) !== cloud.projectId;
  return servers.some(isForeignUser) ? { reason: "is used by another project's server" } : undefined;
}

/**
 * Whether a Swift ACL names another project. An entry that starts with a dot is about anonymous access, and one without
 * a colon is a role in the container's own project. See https://docs.openstack.org/swift/latest/overview_acl.html
 */
export function namesOtherProject(acl: string | undefined, projectId: string): boolean {
  return (acl ?? '')
    .split(',')
    .map((entry) => entry.trim())
    .some((entry) => entry.includes(':') && !entry.startsWith('.') && !entry.startsWith(`${projectId}:`));
}
