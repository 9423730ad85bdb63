// Runs inside the image, for image-check: deprovisions a simulated cluster with a pod's token, by the policy's command.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { demos } from '/app/dist/simulators/index.js';
import { SimulatedNamespace } from '/app/dist/simulators/kubernetes/namespace.js';
import { TOKEN } from '/app/dist/simulators/kubernetes/server.js';
import { makeCertificate } from '/app/dist/simulators/shared/certificate.js';
import { Front, listen } from '/app/dist/simulators/shared/server.js';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

// Only the simulator gets a temporary folder.
const imageEnv = { ...process.env };
process.env.TMPDIR = '/run';
const demo = await demos.openstack();
const namespace = new SimulatedNamespace('pool');
const auth = Object.fromEntries(Object.entries(demo.env).map(([name, value]) => [name.slice(3).toLowerCase(), value]));
namespace.secret('credentials', { 'clouds.yaml': JSON.stringify({ clouds: { hive: { auth } } }) });
const { ca, ...certificate } = makeCertificate();
const api = await listen(new Front(namespace), certificate);
mkdirSync(ACCOUNT, { recursive: true });
for (const [name, text] of Object.entries({ 'ca.crt': ca, token: TOKEN, namespace: 'pool' }))
  writeFileSync(`${ACCOUNT}/${name}`, text);

const env = {
  ...imageEnv,
  KUBERNETES_SERVICE_HOST: '127.0.0.1',
  KUBERNETES_SERVICE_PORT: new URL(api.url).port,
  CLUSTERDEPLOYMENT_NAMESPACE: 'pool',
  CREDS_SECRET_NAME: 'credentials',
};
const args = ['/app/dist/src/main.js', 'deprovision', 'openstack', '--cloud', 'hive', demo.cluster];
await promisify(execFile)('node', args, { env });
assert.equal(namespace.dataOf(`cloudreap-deprovision-${demo.cluster}`).outcome, 'destroyed');
console.log(`deprovision as user ${process.getuid()}: ${demo.cluster} destroyed`);
await Promise.all([api.close(), demo.close()]);
