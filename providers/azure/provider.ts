import type { HttpClient } from '@azure/core-rest-pipeline';
import type { TokenCredential } from '@azure/identity';
import {
  CloudError,
  type ConnectRequest,
  type FreshFacts,
  type Host,
  type Kind,
  messageOf,
  type Provider,
  type Session,
  UsageError,
} from '../../src/plugin/index.ts';
import { type Endpoints, endpointsOf } from './auth/clouds.ts';
import { type CredentialFactory, credentialFor } from './auth/credential.ts';
import { findLogin, type Login } from './auth/login.ts';
import { findSubscription } from './auth/subscription.ts';
import { Tokens } from './auth/tokens.ts';
import { Arm } from './client/arm.ts';
import { Rest } from './client/rest.ts';
import { trustedCertificates, Wire } from './client/wire.ts';
import { applicationKind } from './kinds/application.ts';
import { roleAssignment } from './kinds/identity.ts';
import { SPECS } from './kinds/index.ts';
import { isConditional, removeResource, stampResource } from './kinds/shared/actions.ts';
import { rereadResource } from './kinds/shared/reread.ts';
import { detachFromSubnet, removeSharedTag, rereadAssociation } from './remove/ties.ts';
import { Tracker } from './remove/tracker.ts';
import { type Data, isDnsRecord } from './scan/drafts.ts';
import { newHistory } from './scan/history.ts';
import { scan, type Subscription } from './scan/scan.ts';
import { SHARED_TAG, SUBNET_ASSOCIATION } from './scan/ties.ts';
import { scanOptionsOf, textSetting } from './settings.ts';

/** Stand-ins for the socket and the login, so that the provider can run in memory. */
export interface Seams {
  httpClient?: HttpClient;
  credential?: TokenCredential;
}

/** Resource Manager refills 25 reads a second, and lets a burst of 250 through. The limiter slows down when it is told to. */
const ARM = { rate: 25, concurrency: 12 };

export function createProvider(seams: Seams = {}): Provider {
  return {
    name: 'azure',
    services: {
      resources: ARM,
      compute: ARM,
      network: ARM,
      dns: ARM,
      storage: ARM,
      identity: ARM,
      authorization: ARM,
      locks: ARM,
      graph: { rate: 10, concurrency: 4 },
      login: { rate: 5, concurrency: 2 },
    },
    serviceAliases: { 'role-assignments': 'authorization', 'microsoft-graph': 'graph' },
    async connect(request, host): Promise<Session> {
      const wire = new Wire(host, await trustedCertificates(textSetting(request, 'armCaFile'), host), seams.httpClient);
      try {
        return await connect(request, host, wire, seams.credential);
      } catch (error) {
        wire.close();
        request.signal.throwIfAborted();
        throw error;
      }
    },
  };
}

async function connect(request: ConnectRequest, host: Host, wire: Wire, given?: TokenCredential): Promise<Session> {
  const endpoints = endpointsOf(request, host.env);
  const options = scanOptionsOf(request);
  const login = await findLogin(request, host);
  const credentials = given
    ? (): TokenCredential => given
    : await credentialFor(login.proof, endpoints, wire.loginClient, host);
  const rest = await logIn(request, host, wire, { endpoints, login, credentials });
  const { id, name } = await findSubscription(
    rest,
    textSetting(request, 'subscription') ?? login.subscription,
    request.signal,
  );
  const subscription: Subscription = {
    arm: new Arm(rest, id),
    graph:
      endpoints.graph === undefined
        ? undefined
        : new Rest(endpoints.graph, wire, new Tokens(credentials, endpoints.graph, host)),
    options,
    history: newHistory(),
  };
  const where = new URL(endpoints.arm).host;
  return {
    place: {
      id: `${where}/subscriptions/${id.toLowerCase()}`,
      label: `Azure subscription ${name ? `${name} (${id})` : id} at ${where}`,
    },
    kinds: kindsOf(subscription),
    scan: (scanRequest) => scan(subscription, scanRequest),
    close: async () => wire.close(),
  };
}

async function logIn(
  { signal }: ConnectRequest,
  host: Host,
  wire: Wire,
  { endpoints, login, credentials }: { endpoints: Endpoints; login: Login; credentials: CredentialFactory },
): Promise<Rest> {
  const tokens = new Tokens(credentials, endpoints.arm, host);
  try {
    await tokens.get(signal);
  } catch (error) {
    // The login library hides why a request failed.
    const cause = wire.lastLoginError instanceof CloudError ? wire.lastLoginError : error;
    const hint =
      login.proof.type === 'cli'
        ? '. No other credentials were found: set AZURE_AUTH_LOCATION or the AZURE_* variables, or run az login'
        : '';
    throw new UsageError(`cannot log in to ${endpoints.login} with ${login.source}: ${messageOf(cause)}${hint}`);
  }
  return new Rest(endpoints.arm, wire, tokens);
}

function kindsOf({ arm, graph, history }: Subscription): Kind<Data>[] {
  const tracker = new Tracker(arm, history);
  return [
    ...SPECS.map(
      (spec): Kind<Data> => ({
        ...tracker.kind(spec.kind, spec.service, (resource, context) => removeResource(arm, resource, context), spec),
        async reread(resource, request): Promise<FreshFacts<Data>[]> {
          const read = await rereadResource(arm, resource, request);
          // A listing that goes on showing it is then checked.
          if (!read.length) history.removed.add(resource.key);
          return read;
        },
        isConditional: isDnsRecord(spec) || spec === roleAssignment ? isConditional : undefined,
        stamp: (resource, context) => stampResource(arm, resource, context),
      }),
    ),
    {
      ...tracker.kind(SHARED_TAG, 'resources', (tie, context) => removeSharedTag(arm, tie, context)),
      // The Tags API takes off only a tag with this name and value.
      isConditional: () => true,
    },
    {
      ...tracker.kind(SUBNET_ASSOCIATION, 'network', (tie, context) => detachFromSubnet(arm, tie, context)),
      reread: (tie, request) => rereadAssociation(arm, tie, request),
    },
    ...(graph ? [applicationKind(graph)] : []),
  ];
}
