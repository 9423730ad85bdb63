import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { SimulatedNamespace } from '../../simulators/kubernetes/namespace.ts';
import { kubeconfigFor } from '../../simulators/kubernetes/server.ts';
import { Front, listen } from '../../simulators/shared/server.ts';
import { cli, scratchDir } from '../support/cli.ts';
import { type HiveCloud, ID, metadataOf } from './clouds.ts';
import { argumentsOf, CERTIFICATES, CREDENTIALS, environmentOf, type Form } from './hive-job.ts';

/** A cluster's Job, in a simulated namespace that holds what Hive puts there. */
export async function jobFor(cloud: HiveCloud, form: Form = 'metadata') {
  const { platform, flags, certificates, credentials } = cloud;
  const namespace = new SimulatedNamespace('pool-a-1');
  const api = new Front(namespace);
  const server = await listen(api);
  onTestFinished(() => server.close());
  namespace.secret(CREDENTIALS, credentials);
  namespace.secret(CERTIFICATES, certificates ?? {});
  namespace.secret('pool-a-metadata-json', { 'metadata.json': metadataOf(cloud) });
  namespace.configMap('hive-trusted-cabundle', { 'ca-bundle.crt': cloud.trustedBundle ?? '' });
  const dir = scratchDir();
  const [kubeconfig, terminationLog] = [join(dir, 'kubeconfig'), join(dir, 'termination-log')];
  writeFileSync(kubeconfig, kubeconfigFor({ server: server.url }));
  const deprovision = {
    name: 'pool-a',
    namespace: 'pool-a-1',
    platform,
    form,
    infraId: ID,
    flags,
    hasCertificates: !!certificates,
  };
  const args = argumentsOf(deprovision);
  const env = {
    ...environmentOf(deprovision),
    ...cloud.env,
    KUBECONFIG: kubeconfig,
    CLOUDREAP_TERMINATION_LOG: terminationLog,
    CLOUDREAP_SETTINGS: JSON.stringify(cloud.settings ?? {}),
  };
  return {
    namespace,
    api,
    args,
    env,
    dir,
    run: (io: Parameters<typeof cli>[1] = {}, argv = args) => cli(argv, { ...io, env: { ...env, ...io.env } }),
    settings: (shared?: object, own?: object) =>
      namespace.configMap('cloudreap-settings', {
        ...(shared && { 'settings.yaml': JSON.stringify(shared) }),
        ...(own && { [`cluster.${ID}.yaml`]: JSON.stringify(own) }),
      }),
    record: () => namespace.dataOf(`cloudreap-deprovision-${form === 'legacy' ? ID : 'pool-a'}`),
    terminationLog: () => (existsSync(terminationLog) ? readFileSync(terminationLog, 'utf8') : undefined),
    writes: () => cloud.front.log.filter(({ write }) => write),
  };
}
