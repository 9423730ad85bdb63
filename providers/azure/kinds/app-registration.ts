import { type Actions, type FreshFacts, orNothing, type Resource, resourceKey } from 'cloudreap/plugin';
import { isNotFound } from '../client/errors.ts';
import { getText, getTexts } from '../client/records.ts';
import type { Rest } from '../client/rest.ts';
import { listOwners, readOwnership } from '../marks/claims.ts';
import { INSTALLER_PREFIX, openshiftInstaller } from '../producers/openshift-installer.ts';
import type { AzureKind, Data } from './shared/kind.ts';

const service = 'graph';

const quote = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/**
 * The installer tagged the service principal of each app registration that it created, so the resource's id is the
 * principal's id.
 */
export async function listApplications(
  graph: Rest,
  clusterId: string | undefined,
  signal: AbortSignal,
): Promise<Resource<Data>[]> {
  const $filter =
    clusterId === undefined
      ? `tags/any(s:startswith(s,${quote(INSTALLER_PREFIX)}))`
      : `startswith(displayName,${quote(clusterId)}) and tags/any(s:s eq ${quote(`${INSTALLER_PREFIX}${clusterId}=owned`)})`;
  const principals = await graph.list(
    { service, signal, url: graph.url('/v1.0/servicePrincipals', { $filter }) },
    (raw) => raw,
  );
  return principals
    .flatMap((principal) => describe(principal, clusterId) ?? [])
    .filter((application) => listOwners(application).some((cluster) => application.name.startsWith(cluster)));
}

function describe(principal: unknown, clusterId: string | undefined): Resource<Data> | undefined {
  const id = getText(principal, 'id');
  if (id === undefined) return undefined;
  const labels = getTexts(principal, 'tags');
  const tags = Object.fromEntries(labels.map((label) => [label.split('=')[0], label.slice(label.indexOf('=') + 1)]));
  const { claims } = readOwnership({ tags }, clusterId);
  return {
    key: resourceKey(appRegistration.name, id),
    kind: appRegistration.name,
    id,
    name: getText(principal, 'displayName') ?? '',
    createdAt: getText(principal, 'createdDateTime'),
    claims,
    labels,
    links: [],
    producer: openshiftInstaller.name,
    data: { appId: getText(principal, 'appId') },
  };
}

export const appRegistration: AzureKind = {
  name: 'app-registration',
  service,
  // Without Microsoft Graph, a scan finds no app registrations, so the default actions are never called.
  actions: ({ graph, options }, defaults) => (graph ? actions(graph, options.clusterId) : defaults),
};

function actions(graph: Rest, clusterId: string | undefined): Actions<Data> {
  return {
    async reread({ id, data }, { signal }): Promise<FreshFacts<Data>[]> {
      const url = graph.url('/v1.0/servicePrincipals', { $filter: `appId eq ${quote(data.appId ?? '')}` });
      const principals = await graph.list({ service, signal, url }, (raw) => describe(raw, clusterId));
      return principals.flatMap((fresh) => (fresh?.id === id ? fresh : []));
    },
    async remove({ id, data: { appId = '' } }, { signal }): Promise<'gone'> {
      const url = graph.url('/v1.0/applications', { $filter: `appId eq ${quote(appId)}` });
      const applications = (await graph.list({ service, signal, url }, (raw) => raw)).filter(
        (raw) => raw.appId === appId,
      );
      // The service principal has the ownership tag, so it is deleted last. Deleting the application usually deletes it
      // too.
      const applicationPaths = applications.flatMap((raw) => getTexts(raw, 'id')).map((one) => `applications/${one}`);
      for (const path of [...applicationPaths, `servicePrincipals/${id}`]) {
        await graph
          .send({ service, signal, method: 'DELETE', url: graph.url(`/v1.0/${path}`) })
          .catch(orNothing(isNotFound));
      }
      return 'gone';
    },
  };
}
