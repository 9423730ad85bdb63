import { execFile, spawn } from 'node:child_process';
import { createHash, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { makeCertificate } from '../../../simulators/shared/certificate.ts';
import { listen } from '../../../simulators/shared/server.ts';
import { govcEnv, LOGIN } from '../../../simulators/vsphere/simulator.ts';
import { Admin } from './admin.ts';
import { Proxy, type ProxyOptions } from './proxy.ts';
import { VcsimSeeder } from './seeder.ts';

const SOURCE = fileURLToPath(new URL('main.go', import.meta.url));
const CACHE = fileURLToPath(new URL('../../../node_modules/.cache/vcsim', import.meta.url));
const GOPATH = '/usr/share/gocode';
const INSTALL = 'apt-get install -y --no-install-recommends golang-go golang-github-vmware-govmomi-dev';

/** Builds the launcher once for each version of its source. */
export async function buildVcsim() {
  const binary = join(
    CACHE,
    createHash('sha256')
      .update(await readFile(SOURCE))
      .digest('hex')
      .slice(0, 16),
  );
  if (existsSync(binary)) return binary;
  await mkdir(CACHE, { recursive: true });
  const draft = `${binary}.${process.pid}`;
  const env = {
    ...process.env,
    GO111MODULE: 'off',
    GOPATH,
    GOCACHE: process.env.GOCACHE ?? (process.env.HOME ? '' : join(CACHE, 'go')),
  };
  try {
    await promisify(execFile)('go', ['build', '-o', draft, SOURCE], { env });
  } catch (error) {
    throw new Error(`VMware's simulator could not be built. Install it with: ${INSTALL}\n${String(error)}`);
  }
  await rename(draft, binary);
  return binary;
}

/** VMware's simulator behind the proxy. `seeder` and `snapshot` go round the proxy, so `front.log` is the product's. */
export async function startVcsim(options: ProxyOptions = {}) {
  const binary = await buildVcsim();
  const dir = await mkdtemp(join(tmpdir(), 'vcsim-'));
  const certificate = makeCertificate();
  for (const [name, pem] of Object.entries(certificate)) await writeFile(join(dir, `${name}.pem`), pem);
  const flags = [
    '-tlscert',
    'cert.pem',
    '-tlskey',
    'key.pem',
    '-username',
    LOGIN.username,
    '-password',
    LOGIN.password,
  ];
  // Its datastores are folders below TMPDIR.
  const child = spawn(binary, flags, { cwd: dir, env: { TMPDIR: dir } });
  let log = '';
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-4000)));
  const exited = once(child, 'exit');
  const [line] = await Promise.race([
    once(createInterface(child.stdout), 'line'),
    exited.then(() => Promise.reject(new Error(`VMware's simulator did not start: ${log}`))),
  ]);

  const admin = new Admin(new URL(line).origin, certificate.ca);
  await admin.logIn();
  const seeder = await VcsimSeeder.open(admin, dir);
  const proxy = new Proxy(admin, seeder.habits, options);
  const server = await listen(proxy.front, certificate);
  return {
    url: server.url,
    /** The simulator itself, as it prints its address: with the user and the password. */
    plainUrl: String(line),
    env: { ...govcEnv(server.url), GOVC_TLS_CA_CERTS: join(dir, 'ca.pem') },
    thumbprint: new X509Certificate(certificate.cert).fingerprint256,
    front: proxy.front,
    proxy,
    seeder,
    snapshot: () => seeder.snapshot(),
    async close() {
      await server.close();
      await admin.close();
      child.kill('SIGKILL');
      await exited;
      await rm(dir, { recursive: true, force: true });
    },
  };
}
