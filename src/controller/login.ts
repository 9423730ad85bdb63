// Logs in to a cluster's cloud with that cluster's own identity, and with nothing else.
import type { z } from 'zod';
import type { Target } from '../engine/target.ts';
import { readSecret } from '../kubernetes/secret.ts';
import { BUNDLE_VARIABLES } from '../net/trust.ts';
import { messageOf, UsageError, withLifetime } from '../plugin/index.ts';
import { openTarget } from '../targets/open.ts';
import type { WholeSubject } from './objects.ts';
import { getPlatform } from './platforms/index.ts';
import type { Identity, ObjectName } from './platforms/platform.ts';
import type { Work } from './work.ts';

/** These say how to reach a cloud. Every other variable of this process could be a part of its own login. */
const isNetworkVariable = (name: string): boolean =>
  /^(https?|no)_proxy$/i.test(name) || BUNDLE_VARIABLES.includes(name);

export function findIdentity(subject: WholeSubject, { api, settings, signal }: Work): Promise<Identity> {
  async function readIdentity<Item>(object: ObjectName, schema: z.ZodType<Item>): Promise<Item> {
    const found = await api.get(object, schema, signal);
    if (!found) throw new UsageError(`the ${object.kind} ${object.name} does not exist`);
    return found;
  }
  const context = { ...settings, ownNamespace: api.client.namespace, readIdentity };
  return getPlatform(subject.infra).findIdentity(subject, context);
}

/** Calls `use` with the cluster's project, subscription or vCenter, and with a signal that has the time limit. */
export function withClusterTarget<Value>(
  subject: WholeSubject,
  work: Work,
  use: (target: Target, signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const { runtime, api } = work;
  const platform = getPlatform(subject.infra);
  return withLifetime(work.signal, work.settings.timeoutMs, async (signal) => {
    const { secret, buildLogin } = await findIdentity(subject, work);
    const login = await buildLogin(await readSecret(api.client, secret.namespace, secret.name, signal));
    const { settings, metadata, env, files = new Map(), authorities = [] } = login;
    const logIn = (): Promise<Target> =>
      openTarget(
        { provider: platform.provider, settings, metadata, clusterId: platform.getClusterId(subject) },
        {
          providers: runtime.providers,
          log: runtime.log,
          secrets: runtime.secrets,
          endpoints: runtime.endpoints,
          cwd: '/',
          env: {
            ...Object.fromEntries(Object.entries(runtime.env).filter(([name]) => isNetworkVariable(name))),
            ...env,
          },
          files,
          refusesDisk: true,
          authorities: [...authorities, ...(runtime.authorities ?? [])],
        },
        signal,
      );
    const target = await work.refusals.guard(login, logIn);
    try {
      return await use(target, signal);
    } finally {
      await target.close().catch((error: unknown) => runtime.log.warn({ error: messageOf(error) }, 'logout failed'));
    }
  });
}
