// A real kube-apiserver and etcd on free loopback ports. There is no kubelet, so no pod runs.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { makeCertificate } from '../../../simulators/shared/certificate.ts';

const START_MS = 240_000;

export function tool(name: string) {
  const path = join(process.env.KUBERNETES_LAB ?? '/var/tmp/kubernetes-lab', 'bin', name);
  if (!existsSync(path)) throw new Error(`${path} is missing; run test/lab/kubernetes/install`);
  return path;
}

/** Resolves to what the tool printed, and rejects unless it exits with 0. */
export function runTool(name: string, args: string[], input = '') {
  const running = promisify(execFile)(tool(name), args);
  running.child.stdin?.on('error', () => {}).end(input);
  return running;
}

async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Another process may take a port between its choice and its use. */
export async function startApiServer(tries = 3): Promise<ApiServer> {
  return startOnce().catch((error: Error) => {
    if (tries === 1 || !error.message.includes('address already in use')) throw error;
    return startApiServer(tries - 1);
  });
}

async function startOnce() {
  const dir = mkdtempSync(join(tmpdir(), 'cloudreap-kube-'));
  const save = (name: string, text: string) => (writeFileSync(join(dir, name), text), join(dir, name));
  const [client, peer, port] = await freePorts(3);
  const [clientUrl, peerUrl] = [client, peer].map((one) => `http://127.0.0.1:${one}`);
  const { ca, cert, key } = makeCertificate();
  const adminToken = randomUUID();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const signingKey = save('sa.key', String(privateKey.export({ type: 'pkcs1', format: 'pem' })));

  const children: ChildProcess[] = [];
  const start = (name: string, flags: Record<string, string | number>) => {
    const log = openSync(join(dir, 'log'), 'a');
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    children.push(spawn(tool(name), args, { stdio: ['ignore', log, log], env: {} }));
  };
  const stop = async () => {
    const alive = children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(alive.map((child) => (child.kill('SIGKILL'), once(child, 'exit'))));
    rmSync(dir, { recursive: true, force: true });
  };
  start('etcd', {
    'data-dir': join(dir, 'etcd'),
    'listen-client-urls': clientUrl,
    'advertise-client-urls': clientUrl,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
    'unsafe-no-fsync': 'true',
  });
  start('kube-apiserver', {
    'etcd-servers': clientUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'endpoint-reconciler-type': 'none',
    'tls-cert-file': save('server.crt', cert),
    'tls-private-key-file': save('server.key', key),
    'token-auth-file': save('tokens.csv', `${adminToken},admin,1,system:masters\n`),
    'authorization-mode': 'RBAC',
    'feature-gates': 'MutatingAdmissionPolicy=true',
    'runtime-config': 'admissionregistration.k8s.io/v1beta1=true',
    'service-account-key-file': signingKey,
    'service-account-signing-key-file': signingKey,
    'service-account-issuer': 'https://127.0.0.1',
    'service-cluster-ip-range': '10.0.0.0/24',
  });

  /** Gives the path of a new kubeconfig. `through` is the port of a relay. */
  const kubeconfig = (token: string, through = port) => {
    const cluster = { server: `https://127.0.0.1:${through}`, 'certificate-authority-data': btoa(ca) };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'lab',
      clusters: [{ name: 'lab', cluster }],
      users: [{ name: 'lab', user: { token } }],
      contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab', namespace: 'cloudreap' } }],
    };
    return save(`${randomUUID()}.json`, JSON.stringify(config));
  };
  const adminKubeconfig = kubeconfig(adminToken);
  const admin = ['--kubeconfig', adminKubeconfig, '--cache-dir', join(dir, 'cache')];
  const kubectl = async (args: string[], input?: string) =>
    (await runTool('kubectl', [...admin, ...args], input)).stdout;

  const isReady = () => kubectl(['get', '--raw', '/readyz']).then(Boolean, () => false);
  for (const deadline = Date.now() + START_MS; !(await isReady()); await setTimeout(1000)) {
    if (Date.now() < deadline && children.every(({ exitCode }) => exitCode === null)) continue;
    const log = readFileSync(join(dir, 'log'), 'utf8').slice(-3000);
    await stop();
    throw new Error(`the API server did not start:\n${log}`);
  }
  return { port, ca, kubeconfig, adminKubeconfig, kubectl, stop };
}

export type ApiServer = Awaited<ReturnType<typeof startOnce>>;
