import { X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { vsphere } from '../../../providers/vsphere/entry.ts';
import { getSharedCertificate } from '../../../simulators/shared/certificate.ts';
import { type Exchange, Front, listen, type Middleware } from '../../../simulators/shared/server.ts';
import type { Seeder } from '../../../simulators/vsphere/seed.ts';
import {
  govcEnv,
  LOGIN,
  readSoapMethod,
  SimulatedVCenter,
  type VCenterOptions,
} from '../../../simulators/vsphere/simulator.ts';
import type { Thing } from '../../../simulators/vsphere/state.ts';
import { cli, scratchDir } from '../../support/cli.ts';
import { inProcess } from '../../support/in-process.ts';
import { onVirtualClock } from '../../support/virtual-clock.ts';

export const ID = 'demo-x7k2p';
export const OTHER = 'demo-9qzvt';

/** A running vCenter, on either simulator. */
export interface Site {
  url: string;
  env: Record<string, string>;
  thumbprint: string;
  front: Front;
  seeder: Seeder;
  /** Clearing this set expires the sessions. */
  sessions: Set<string>;
  snapshot(): Promise<Map<string, Thing>>;
}

export type Start = (options?: VCenterOptions) => Promise<Site>;

export async function startSimulated(options?: VCenterOptions) {
  const simulator = new SimulatedVCenter(options);
  const certificate = getSharedCertificate();
  const front = new Front(simulator);
  const server = await listen(front, certificate);
  onTestFinished(() => server.close());
  const ca = join(scratchDir(), 'ca.pem');
  writeFileSync(ca, certificate.ca);
  return {
    url: server.url,
    env: { ...govcEnv(server.url), GOVC_TLS_CA_CERTS: ca },
    thumbprint: new X509Certificate(certificate.cert).fingerprint256,
    front,
    seeder: simulator.state,
    sessions: simulator.sessions,
    snapshot: async () => simulator.state.snapshot(),
  };
}

/** By host, the vCenters of the running test that have no socket. */
const inMemory = new Map<string, Front>();

/** Commands reach it with no socket and on a virtual clock, so that retries and polls cost no time. */
export async function startInMemory(options?: VCenterOptions) {
  const simulator = new SimulatedVCenter(options);
  const host = `vc${inMemory.size}.test`;
  const front = new Front(simulator);
  inMemory.set(host, front);
  onTestFinished(() => void inMemory.delete(host));
  await vsphere.load();
  return {
    url: `https://${host}`,
    env: govcEnv(`https://${host}`),
    thumbprint: '',
    front,
    seeder: simulator.state,
    sessions: simulator.sessions,
    snapshot: async () => simulator.state.snapshot(),
  };
}

function command(argv: string[], env: Site['env']) {
  if (!inMemory.size) return cli(argv, { env });
  const providers = [inProcess(vsphere, { answer: (request) => inMemory.get(request.url.host).answer(request) })];
  return onVirtualClock(() => cli(argv, { env, providers }));
}

export async function run(site: Pick<Site, 'env'>, ...argv: string[]) {
  const result = await command([...argv, '--format', 'json'], site.env);
  const entry = (name: string, kind?: string) =>
    result.json().resources.find((one) => one.name === name && (!kind || one.kind === kind));
  return { ...result, entry };
}

export function destroy(site: Pick<Site, 'env'>, ...flags: string[]) {
  return run(site, 'destroy', '--cluster-id', ID, '--yes', ...flags);
}

export function expectExit(result: { code: number; stdout: string; stderr: string }, code: number) {
  expect(result.code, result.stderr + result.stdout).toBe(code);
}

/** What has been added since `before`, as sorted `kind name` lines. All of `before` must be unchanged. */
export async function leftSince(site: Site, before: Map<string, Thing>) {
  const now = await site.snapshot();
  expect(new Map([...now].filter(([id]) => before.has(id)))).toEqual(before);
  const added = [...now].filter(([id]) => !before.has(id)).map(([, thing]) => thing);
  const isDetail = ({ kind, name }: Thing) =>
    kind === 'tagging' || kind === 'attachment' || (kind === 'file' && /\] (vm-|home-|fcd\/)/.test(name));
  return added.flatMap((thing) => (isDetail(thing) ? [] : `${thing.kind} ${thing.name}`)).sort();
}

export const INDEX = [`category openshift-${ID}`, `tag ${ID}`];

/** What `seedCluster` makes that waits for every machine: the volumes, and the policy that they use. */
export const STORAGE = [`policy openshift-storage-policy-${ID}`, ...[0, 1, 2].map((n) => `volume pvc-${ID}-${n}`)];

export function writes({ front }: Site) {
  return front.log.filter(({ write }) => write).map((exchange) => readSoapMethod(exchange) ?? exchange.method);
}

export function intercept({ front }: Site, middleware: Middleware) {
  front.middleware.unshift(middleware);
  return () => void front.middleware.splice(front.middleware.indexOf(middleware), 1);
}

/** Runs `act` once, before the vCenter gets the first matching request. Other matching requests wait for it. */
export function before(site: Site, fits: (exchange: Exchange) => boolean, act: () => unknown) {
  let acting: Promise<unknown> | undefined;
  intercept(site, async (exchange, next) => {
    if (fits(exchange)) await (acting ??= Promise.resolve(act()));
    return next();
  });
}

export const calls = (method: string) => (exchange: Exchange) => readSoapMethod(exchange) === method;

/** Whether it reads an object again by its id, as a step does just before it acts. */
export const rereads = (id: string) => (exchange: Exchange) =>
  !exchange.write && (exchange.body.includes(`>${id}</obj>`) || exchange.body.includes(`"id":"${id}"`));

/** An installer's folder with a metadata.json, and an environment that holds only the CAs. */
export function installDir(sites: Pick<Site, 'url' | 'env'>[], section?: object) {
  const dir = scratchDir();
  const VCenters = sites.map(({ url }) => ({ vCenter: new URL(url).host, ...LOGIN }));
  writeFileSync(join(dir, 'metadata.json'), JSON.stringify({ infraID: ID, vsphere: section ?? { VCenters } }));
  return { dir, env: { GOVC_TLS_CA_CERTS: sites.map(({ env }) => env.GOVC_TLS_CA_CERTS).join(':') } };
}
