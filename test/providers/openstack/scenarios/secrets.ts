// The TLS keys that the ingress controller copies into Barbican.
import { expect } from 'vitest';
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import { type ClusterBuilder, installerFields } from '../support/cluster-builder.ts';
import type { Item } from '../support/inventory.ts';
import { A, B, type Scenario, type Stage } from '../support/scenario.ts';
import { times } from '../support/session.ts';
import { failing } from './faults.ts';

const SLOWER = 'the lab would only be slower';

const buildNetwork = (builder: ClusterBuilder) => builder.network(`${A}-openshift`, installerFields(A));

/** An Ingress with its key, on the cluster's network. */
async function withTls(builder: ClusterBuilder, cluster = A, ofSecret = builder) {
  const network = await buildNetwork(builder);
  const secret = await ofSecret.ingressSecret(cluster, 'shop');
  return { network, secret, balancer: await builder.ingress(cluster, 'shop', network, [secret]) };
}

/** Something happens after the real run's scan, just before the secret is read again. */
const lateChange = (what: string, exit: number, change: (stage: Stage, secret: Item) => unknown): Scenario => ({
  name: `secrets: one stays that ${what} after the scan`,
  simulatorOnly: 'the change has to come between two requests',
  surprises: true,
  runsOnce: true,
  exit,
  dryExit: 0,
  async build(stage) {
    const secret = await stage.gone.ingressSecret(A, 'shop');
    const network = await stage.kept.network('net');
    await stage.gone.ingress(A, 'shop', network, [secret]);
    let changed: unknown;
    return {
      async during({ method }, next) {
        if (method === 'DELETE') await (changed ??= change(stage, stage.kept.claim(secret)));
        return next();
      },
      verify: () => expect(changed).toBeDefined(),
    };
  },
});

export const secrets: Scenario[] = [
  {
    name: "secrets: an Ingress's keys go after its balancer, and the user's and the neighbours' stay",
    async build({ gone, kept }) {
      const first = await gone.ingressSecret(A, 'shop');
      const second = await gone.ingressSecret(A, 'shop.v2', 'a.b-tls');
      const brought = await kept.secret('wildcard');
      const balancer = await gone.ingress(A, 'shop', await buildNetwork(gone), [first, second, brought]);
      const forgotten = await gone.ingressSecret(A, 'deleted-long-ago');
      for (const cluster of [B, `${A}-2`, `${A}_2`, `x${A}`, A.toUpperCase(), 'kubernetes'])
        await kept.ingressSecret(cluster, 'shop');
      for (const name of [`kube_ingress_${A}_web_shop`, `old_${first.name}`, `${first.name} (copy)`, undefined])
        await kept.secret(name);
      const suspected = [await kept.secret(`kube_ingress_${A}_web_mail_tls`, { secret_type: 'passphrase' })];
      const marked = await kept.ingressSecret(A, 'archive');
      await kept.labelSecret(marked, 'cloudreap-keep', 'true');
      return {
        order: [first, second].map((secret) => [balancer, secret]),
        verdicts: { marked: [first, second, forgotten], suspected, kept: [marked] },
      };
    },
  },
  {
    name: "secrets: more than Barbican's longest page holds",
    async build({ gone, kept }) {
      await times(110, (index) => (index % 10 ? kept.secret(undefined) : gone.ingressSecret(A, `shop-${index}`)));
    },
  },
  {
    name: "secrets: one stays that the user's listener, pool or container uses",
    exit: 3,
    async build({ gone, kept }) {
      const [served, sent, boxed] = await times(3, (index) => kept.ingressSecret(A, `shop-${index}`));
      await gone.ingressSecret(A, 'unused');
      const balancer = await kept.loadBalancer('database', await kept.network('shared'), { listeners: [] });
      const listener = await kept.tlsListener('https', balancer, [served]);
      await kept.pool('backend', balancer, listener, {
        protocol: 'HTTP',
        tls_enabled: true,
        tls_container_ref: sent.ref,
      });
      await kept.secretContainer('bundle', [boxed]);
      return { says: ['Load balancer database', 'container bundle'] };
    },
  },
  {
    name: 'secrets: under the name kubernetes, only the one that an owned balancer was made with goes',
    async build({ gone, kept }) {
      const { secret, balancer } = await withTls(gone, 'kubernetes');
      const unused = await kept.ingressSecret('kubernetes', 'shop', 'older-tls');
      await kept.ingressSecret('kubernetes', 'mail');
      return { order: [[balancer, secret]], verdicts: { inherited: [secret], suspected: [unused] } };
    },
  },
  {
    name: "secrets: one goes after the Service's listener that uses it on the user's balancer",
    simulatorOnly: SLOWER,
    async build({ gone, kept }) {
      const secret = await gone.ingressSecret(A, 'shop');
      const tags = [`kube_service_${A}_web_front`];
      const balancer = await kept.loadBalancer('shared', await kept.network('shared'), { tags, listeners: [] });
      kept.claim(balancer, { tags: [] });
      return { order: [[await gone.tlsListener('listener_0', balancer, [secret], { tags }), secret]] };
    },
  },
  {
    name: "secrets: another user's private one blocks only its own cluster",
    exit: 3,
    async build({ gone, kept, colleague }) {
      const theirs = await colleague();
      for (const cluster of [A, B]) await theirs.makePrivate(kept.claim(await theirs.ingressSecret(cluster, 'shop')));
      await gone.ingressSecret(A, 'open');
      return { says: ['private to another user'], verify: ({ report }) => expect(report.gaps).toEqual([]) };
    },
  },
  {
    name: "secrets: a login that Barbican refuses gets a warning, whatever a neighbour's Ingress uses",
    withoutCreatorRole: true,
    async build({ gone, kept }) {
      await gone.securityGroup(`${A}-master`, { tags: [clusterTag(A)] });
      await kept.ingress(B, 'shop', await kept.network('shared'), [await kept.ingressSecret(B, 'shop')]);
      const words = ['Warning: Barbican refused this login', '--skip key-manager'];
      return { says: words, tells: words };
    },
  },
  {
    name: "secrets: a login that Barbican refuses is blocked where the cluster's Ingress shows that there is a key",
    withoutCreatorRole: true,
    exit: 3,
    async build({ gone, kept }) {
      await gone.securityGroup(`${A}-master`, { tags: [clusterTag(A)] });
      return { says: [(await withTls(kept)).secret.id, 'creator role', '--skip key-manager'] };
    },
  },
  {
    name: 'secrets: --skip barbican leaves them on purpose',
    simulatorOnly: SLOWER,
    withoutCreatorRole: true,
    flags: ['--skip', 'barbican'],
    async build({ gone, kept }) {
      await withTls(gone, A, kept);
      return { verify: ({ log }) => expect(log.filter(({ service }) => service === 'key-manager')).toEqual([]) };
    },
  },
  {
    name: 'secrets: a cloud with no Barbican is no failure and no warning',
    settings: { without: ['key-manager'] },
    async build({ gone }) {
      await gone.ingress(A, 'shop', await buildNetwork(gone), []);
      return { verify: ({ output }) => expect(output).not.toContain('Barbican') };
    },
  },
  {
    name: 'secrets: while Barbican fails, the balancer that is their only evidence waits',
    simulatorOnly: 'one failed listing is enough for the lab',
    exit: 1,
    async build({ gone, held }) {
      await withTls(held, 'kubernetes');
      await gone.securityGroup(`${A}-master`, { tags: [clusterTag(A)] });
      return { fault: failing('key-manager'), says: ['--skip key-manager'] };
    },
  },
  ...[/loadbalancers$/, /listeners$/, /pools$/, /containers$/, /metadata$/].map(
    (path): Scenario => ({
      name: `secrets: they wait while ${path.source.slice(0, -1)} cannot be read`,
      simulatorOnly: 'one failed listing is enough for the lab',
      exit: 1,
      async build({ held }) {
        await held.ingressSecret(A, 'shop');
        return { fault: failing(/containers|metadata/.test(path.source) ? 'key-manager' : 'load-balancer', 500, path) };
      },
    }),
  ),
  lateChange('gets a keep tag', 0, ({ kept }, secret) => kept.labelSecret(secret, 'cloudreap-keep', 'true')),
  lateChange('is put in a container', 3, ({ kept }, secret) => kept.secretContainer('bundle', [secret])),
  lateChange("a neighbour's listener takes up", 3, async ({ kept }, secret) =>
    kept.ingress(B, 'shop', await kept.network('theirs'), [secret]),
  ),
];
