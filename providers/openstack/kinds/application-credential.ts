import { type Claim, type Inheritance, type Protection, type Resource, resourceKey } from 'cloudreap/plugin';
import { encodeSegment } from '../client/api.ts';
import { listByMarker } from '../client/paging.ts';
import type { ApplicationCredential } from '../client/records.ts';
import { readTags } from '../marks/claims.ts';
import { parseTime } from '../marks/facts.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import type { OpenStackKind } from './shared/kind.ts';
import { createUntaggedActions, describeUntagged } from './shared/untagged.ts';

/** The installer makes an id by adding a dash and five characters to the cluster's name. It always tags the groups. */
const findGroupsOfClusterName = indexBy('security-group', ({ tags }) =>
  readTags(tags).map(({ cluster }) => /^(.+)-[a-z\d]{5}$/.exec(cluster)?.[1]),
);

/** A credential belongs to the login's user. Only those that are valid for this project are listed. */
export const applicationCredential: OpenStackKind = {
  name: 'application-credential',
  service: 'identity',
  reportsIdle: true,
  lists: { 'application-credential': list },
  ifRefused: "a cluster's application credential may be left behind. Use --skip identity to accept that",
  reusesListing: 'always',
  describe: (listings) =>
    listings.all('application-credential').map((record) => {
      const resource = describe(record);
      return { ...resource, inherits: resource.claims.flatMap((claim) => suspectByName(listings, claim)) };
    }),
  actions: (api, cloud) =>
    createUntaggedActions<ApplicationCredential>(api, locate(cloud), 'application_credential', (fresh) =>
      describe(compareWithLogin(cloud, fresh)),
    ),
};

function locate({ user }: Cloud): string {
  return `/users/${user ? encodeSegment(user.id) : ''}/application_credentials`;
}

async function list({ api, cloud, signal, reportIncomplete }: Scan): Promise<ApplicationCredential[] | undefined> {
  // An admin who has no role in the project can have no credential for it.
  if (!cloud.user || cloud.lister.isAdminInOtherProject) return undefined;
  const onTruncated = (): void => reportIncomplete("Keystone cut the list short, because of the cloud's list_limit");
  const listing = { path: locate(cloud), key: 'application_credentials', onTruncated };
  const all = await listByMarker<ApplicationCredential>(api, listing, signal);
  return all.filter(({ project_id }) => project_id === cloud.projectId).map((one) => compareWithLogin(cloud, one));
}

function compareWithLogin({ user }: Cloud, record: ApplicationCredential): ApplicationCredential {
  return { ...record, isInUse: record.id === user?.credential?.id, isOutOfReach: user?.credential?.isRestricted };
}

function describe(record: ApplicationCredential): Resource {
  const resource = describeUntagged('application-credential', record);
  const expiry = parseTime(record.expires_at);
  const expiredAt = expiry !== undefined && Date.parse(expiry) < Date.now() ? expiry : undefined;
  const toHint = (claim: Claim): Claim => ({ ...claim, strength: 'hint' });
  return {
    ...resource,
    // A job often tears its cluster down with that cluster's own credential, and must still be able to succeed.
    claims: record.isInUse ? resource.claims.map(toHint) : resource.claims,
    status: expiredAt && 'expired',
    changedAt: expiredAt,
    idleSince: expiredAt,
    idle: expiredAt && `it expired on ${expiredAt.slice(0, 10)}`,
    protection: findProtection(record),
    userTags: 'ignored',
    mirrored: 'an application credential is valid in every region, so the cluster may be running in another one',
    // The cluster's controllers need it for as long as any of the cluster is left.
    last: true,
  };
}

function findProtection({ isInUse, isOutOfReach }: ApplicationCredential): Protection | undefined {
  if (isInUse) return { reason: 'is the login that cloudreap is using', remedy: 'delete it with another login' };
  if (!isOutOfReach) return undefined;
  return {
    reason: 'cannot be deleted by this login, which is a restricted application credential',
    remedy: 'log in with a password or an unrestricted credential, or use --skip identity to leave it',
  };
}

/** Several clusters in a row can have the same name, so the name alone does not prove which id it stands for. */
function suspectByName(listings: Listings, { cluster, evidence }: Claim): Inheritance[] {
  return findGroupsOfClusterName(listings, cluster).map(({ id }) => ({
    from: [resourceKey('security-group', id)],
    evidence: `${evidence}, which names the cluster without the ending of its id, as on`,
    onlySuspects: true,
  }));
}
