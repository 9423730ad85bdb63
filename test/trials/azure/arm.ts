// A Resource Manager that shares nothing with the product's simulator, so that one mistake cannot be in both. It was
// never compared with real Azure.
import { GROUP, low, ROLE, SUB, TENANT } from './inventory.ts';
import { Producers } from './producers.ts';

/** The nested types that the generic listing shows too, and those that must go before their parent. */
const TRACKED = /\/(extensions|virtualNetworkLinks|images|versions|flowLogs)$/,
  GOES_FIRST = /\/(virtualNetworkLinks|images|versions)$/;
const IN_USE = {
  virtualNetworks: [400, 'InUseSubnetCannotBeDeleted'],
  networkInterfaces: [400, 'NicInUse'],
  publicIPAddresses: [400, 'PublicIPAddressCannotBeDeleted'],
  disks: [409, 'OperationNotAllowed'],
  networkSecurityGroups: [400, 'InUseNetworkSecurityGroupCannotBeDeleted'],
  routeTables: [400, 'InUseRouteTableCannotBeDeleted'],
  natGateways: [400, 'InUseNatGatewayCannotBeDeleted'],
  loadBalancers: [400, 'CannotDeleteLoadBalancerWithPrivateLinkService'],
  privateLinkServices: [400, 'PrivateLinkServiceWithPrivateEndpointConnectionsCannotBeDeleted'],
};

export class Arm extends Producers {
  dnsReads = 0;

  refusal(item) {
    const doomed = [item, ...this.under(item.id), ...item.takes];
    if (doomed.some((one) => one !== item && one.id.startsWith(`${item.id}/`) && GOES_FIRST.test(one.type)))
      return [409, 'CannotDeleteResource'];
    const isUsed =
      doomed.some(({ pinned }) => pinned) ||
      [...this.items.values()].some(
        (user) => !doomed.includes(user) && user.uses.some((used) => doomed.includes(used)),
      );
    return isUsed ? (IN_USE[item.type.split('/')[1]] ?? [400, 'InUseByAnotherResource']) : undefined;
  }
  remove(item) {
    const doomed = [item, ...item.takes].flatMap((one) => [one, ...this.under(one.id)]).map(({ id }) => low(id));
    for (const id of doomed) this.items.delete(id);
    const isGone = (value) =>
      typeof value?.id === 'string' && doomed.some((id) => `${low(value.id)}/`.startsWith(`${id}/`));
    const prune = (holder) => {
      for (const [key, value] of Object.entries(holder)) {
        if (Array.isArray(value)) holder[key] = value.filter((one) => !isGone(one));
        else if (isGone(value) && !['remoteVirtualNetwork', 'virtualNetwork'].includes(key)) delete holder[key];
        if (typeof holder[key] === 'object' && holder[key]) prune(holder[key]);
      }
    };
    for (const rest of this.items.values()) {
      if (isGone({ id: rest.managedBy })) delete rest.managedBy;
      prune(rest.properties);
    }
  }
  /** Like Azure, it removes all that it can, and fails afterwards if anything stays. */
  empty(group) {
    const next = () =>
      this.under(group.id).find(
        (one) =>
          (one.type.split('/').length === 2 || GOES_FIRST.test(one.type)) && one.type !== ROLE && !this.refusal(one),
      );
    for (let one = next(); one; one = next()) this.remove(one);
    if (this.under(group.id).some(({ type }) => type !== ROLE)) return false;
    this.remove(group);
    return true;
  }

  answer(method, url, body, base) {
    const path = low(decodeURIComponent(url.pathname)).replace(/\/+/g, '/').replace(/\/$/, '');
    const error = (status, code, message = code) => [status, { error: { code, message } }];
    const page = (all) => {
      const at = Number(url.searchParams.get('skip') ?? 0);
      url.searchParams.set('skip', at + 25);
      return [200, { value: all.slice(at, at + 25), nextLink: at + 25 <= all.length ? url.href : undefined }];
    };
    if (path.endsWith('openid-configuration'))
      return [
        200,
        {
          token_endpoint: `${base}/${TENANT}/oauth2/v2.0/token`,
          authorization_endpoint: `${base}/${TENANT}/oauth2/v2.0/authorize`,
          issuer: `${base}/${TENANT}/v2.0`,
          jwks_uri: `${base}/keys`,
        },
      ];
    if (path.endsWith('/token')) return [200, { token_type: 'Bearer', expires_in: 3600, access_token: 'opaque' }];
    if (path.startsWith('/v1.0/'))
      return error(403, 'Authorization_RequestDenied', 'Insufficient privileges to complete the operation.');
    if (method === 'GET' && path.includes('dnszones')) this.dnsReads++;
    if (path === '/operation') return [200, { status: 'Succeeded' }];
    if (path === '/blocked')
      return error(409, 'ResourceGroupDeletionBlocked', 'Some resources of the group could not be deleted.');
    if (path === low(SUB))
      return [200, { id: SUB, subscriptionId: SUB.split('/')[2], displayName: 'trial', state: 'Enabled' }];
    if (this.forbidden?.test(`${method} ${path}`)) return error(403, 'AuthorizationFailed');
    const newest = Object.entries<string>(this.newest ?? {}).find(
      ([namespace]) => path.includes(`/providers/${low(namespace)}/`) && !path.includes('dnszones'),
    )?.[1];
    if (newest && url.searchParams.get('api-version') > newest)
      return error(
        400,
        'NoRegisteredProviderFound',
        `No registered resource provider found for location 'eastus' and API version '${url.searchParams.get('api-version')}' for type 'x'. The supported api-versions are '2015-05-01-preview, 2020-06-01, ${newest}'. The supported locations are 'eastus'.`,
      );
    if (path.includes('microsoft.resourcegraph')) return error(404, 'InvalidResourceNamespace');
    if (path.endsWith('/vmsizes'))
      return [200, { value: [{ name: 'Standard_D8s_v3', numberOfCores: 8, memoryInMB: 32768 }] }];
    const tagged = this.items.get(path.replace('/providers/microsoft.resources/tags/default', ''));
    if (tagged && method === 'PATCH') {
      const { operation, properties, tags } = JSON.parse(body);
      if (operation === 'Delete') for (const key of Object.keys(properties.tags)) delete tagged.tags[key];
      else tagged.tags = operation === 'Merge' ? { ...tagged.tags, ...properties.tags } : (tags ?? properties.tags);
      return [200, operation ? { properties: { tags: tagged.tags } } : tagged];
    }
    const item = this.items.get(path),
      started = { 'Azure-AsyncOperation': `${base}/operation`, Location: `${base}/operation` };
    if (method === 'PUT' && item?.type.endsWith('/subnets')) {
      item.properties = JSON.parse(body).properties;
      item.uses = item.uses.filter(({ id }) => body.includes(`"${id}"`));
      return [200, item, { 'Azure-AsyncOperation': `${base}/operation` }];
    }
    if (method === 'DELETE') {
      if (!item) return [204];
      if (item.type === GROUP)
        return [
          202,
          undefined,
          { Location: `${base}/${this.empty(item) ? 'operation' : 'blocked'}`, 'Retry-After': '1' },
        ];
      const refusal = this.refusal(item);
      if (refusal) return error(...refusal);
      this.remove(item);
      return item.etag || /Storage|Identity|Authorization/.test(item.type) ? [200] : [202, undefined, started];
    }
    if (method !== 'GET') return error(405, 'NotSimulated');
    if (item) return [200, item];
    const group = /^\/subscriptions\/[^/]+\/resourcegroups\/[^/]+/.exec(path)?.[0];
    if (group && !this.items.has(group)) return error(404, 'ResourceGroupNotFound');
    const scope = this.under(group ?? SUB);
    if (path === `${low(SUB)}/resourcegroups`) return page(scope.filter(({ type }) => type === GROUP));
    if (path === `${group ?? low(SUB)}/resources`)
      return page(
        scope
          .filter(({ type }) => (type.split('/').length === 2 || TRACKED.test(type)) && ![GROUP, ROLE].includes(type))
          .map(({ properties: _properties, ...rest }) => rest),
      );
    const [, type, tail] = /.*\/providers\/([^/]+\/[^/]+)(.*)/.exec(path) ?? [];
    // A subscription's role assignments include those of the management groups above it.
    const above =
      type === low(ROLE)
        ? [
            {
              id: `/providers/Microsoft.Management/managementGroups/root/providers/${ROLE}/${TENANT}`,
              properties: { principalId: TENANT },
            },
          ]
        : [];
    if (type && !tail) return page([...above, ...scope.filter((candidate) => low(candidate.type) === type)]);
    const parent = this.items.get(path.slice(0, path.lastIndexOf('/'))),
      childType = path.split('/').at(-1);
    if (parent && type)
      return page(
        this.under(parent.id).filter((child) =>
          ['recordsets', 'all'].includes(childType)
            ? child.etag
            : low(child.type) === `${low(parent.type)}/${childType}`,
        ),
      );
    return error(404, 'ResourceNotFound');
  }
}
