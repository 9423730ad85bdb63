import { existsSync } from 'node:fs';
import type { Config } from '../config/config.ts';
import type { SecretRef } from '../config/values.ts';
import { readText } from '../files/text.ts';
import { KubernetesClient } from '../kubernetes/client.ts';
import type { KubernetesLogin } from '../kubernetes/login.ts';
import { HttpClient } from '../net/http.ts';
import { type HttpReply, type HttpRequest, type TlsOptions, UsageError } from '../plugin/index.ts';
import type { Runtime } from '../targets/runtime.ts';

/** What live sources, webhooks and state stores are made from. */
export interface Setup {
  runtime: Runtime;
  config: Config;
}

/** A URL, with the token and the CA file that are needed to call it. */
export interface Endpoint {
  url: string | SecretRef;
  token?: SecretRef;
  caFile?: string;
}

const REQUEST_TIMEOUT_MS = 15_000;
const CLEARLY_A_PATH = /^(~|\.{0,2})\//;

/** The secret is read on each use, so that rotating it needs no restart. */
async function readSecret({ env, file }: SecretRef, { runtime, config }: Setup): Promise<string> {
  // Somebody may have put the secret itself here, so a missing file is named only if it clearly is a path.
  if (file !== undefined && !CLEARLY_A_PATH.test(file) && !existsSync(config.resolve(file)))
    throw new UsageError(
      'the file of a { file: PATH } in the config does not exist. The path is not shown, because it may be the secret itself',
    );
  const value = (file === undefined ? runtime.env[env ?? ''] : await readText(config.resolve(file)))?.trim();
  const source = file ?? `the variable ${env}`;
  if (!value) throw new UsageError(`${source}, which the config names, is empty or not set`);
  runtime.secrets.hide(value);
  if (/[^\x20-\x7e]/.test(value)) throw new UsageError(`${source} must contain one line of plain ASCII`);
  return value;
}

export function openKubernetes(
  login: KubernetesLogin,
  { runtime, config }: Setup,
  signal?: AbortSignal,
): Promise<KubernetesClient> {
  return KubernetesClient.open(
    { ...login, kubeconfig: login.kubeconfig && config.resolve(login.kubeconfig) },
    runtime,
    signal,
  );
}

/** Reads and checks an endpoint's secrets and files. `origin` is the only part of the URL that may be shown. */
export async function resolveEndpoint(
  { url: given, token, caFile }: Endpoint,
  setup: Setup,
): Promise<{ url: string; origin: string; headers: Record<string, string>; tls: TlsOptions }> {
  const url = typeof given === 'string' ? given : await readSecret(given, setup);
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  const source = typeof given === 'string' ? 'a url in the config' : (given.file ?? `the variable ${given.env}`);
  if (!parsed || !/^https?:$/.test(parsed.protocol)) throw new UsageError(`${source} is not an http or https URL`);
  const headers: Record<string, string> = {};
  if (parsed.username || parsed.password) {
    if (typeof given === 'string')
      throw new UsageError(
        `${source} contains a user name or password. Move it to a variable, and write url: { env: VARIABLE }`,
      );
    const login = decodeURIComponent(`${parsed.username}:${parsed.password}`);
    headers.authorization = `Basic ${Buffer.from(login).toString('base64')}`;
  }
  if (token) headers.authorization = `Bearer ${await readSecret(token, setup)}`;
  const { origin, pathname, search } = parsed;
  const tls = caFile === undefined ? {} : { ca: [await readText(setup.config.resolve(caFile))] };
  return { url: `${origin}${pathname}${search}`, origin, headers, tls };
}

/** Returns the response, with a label that names the endpoint in messages. It throws unless the status is 2xx. */
export async function callEndpoint(
  endpoint: Endpoint,
  setup: Setup,
  request: Pick<HttpRequest, 'service' | 'method' | 'headers' | 'body' | 'signal'>,
): Promise<HttpReply & { label: string }> {
  const { url, origin, headers, tls } = await resolveEndpoint(endpoint, setup);
  const label = `the ${request.service} at ${origin}`;
  const client = HttpClient.createStandalone(setup.runtime, tls);
  try {
    const sent = { ...request, url, label, headers: { ...request.headers, ...headers }, timeoutMs: REQUEST_TIMEOUT_MS };
    const reply = await client.request(sent);
    if (reply.status < 200 || reply.status > 299) throw new Error(`${label} answered HTTP ${reply.status}`);
    return { ...reply, label };
  } finally {
    await client.close();
  }
}
