import { describe, expect, it } from 'vitest';
import * as k8s from '../../simulators/kubernetes/objects.ts';
import { expectExit, ID, runningCluster } from './support.ts';

async function withIngress() {
  const site = await runningCluster();
  const secret = site.seed.secret({ name: `kube_ingress_${ID}_shop_web_tls` });
  const serve = (name: string) =>
    site.seed.loadBalancer(site.cluster.subnet, {
      name,
      listeners: [{ protocol: 'TERMINATED_HTTPS', default_tls_container_ref: `/v1/secrets/${secret.id}` }],
    });
  return { site, secret, serve };
}

describe("an Ingress's secret", () => {
  it('goes after the balancer of an Ingress that has gone, and no other secret does', async () => {
    const { site, secret, serve } = await withIngress();
    const balancer = serve(`kube_ingress_${ID}_shop_web`);
    const others = ['wildcard', `${ID}-tls`, 'kube_ingress_kubernetes_shop_old_tls'].map((name) =>
      site.seed.secret({ name }),
    );
    expectExit(await site.prune(), 0);
    expect(site.writes().map((write) => write.slice(-36))).toEqual([balancer.id, secret.id]);
    expect(others.map(site.exists)).toEqual([true, true, true]);
  });

  it('stays while its Ingress exists, even if no listener uses it', async () => {
    const { site, secret } = await withIngress();
    await site.expectFate(secret, 'goes');
    site.kube.put([k8s.ingress('shop/web')]);
    await site.expectFate(secret, 'unlisted');
  });

  it('stays while another balancer serves it', async () => {
    const { site, secret, serve } = await withIngress();
    serve('database');
    await site.expectFate(secret, 'load balancer database');
    await site.prune();
    expect(site.writes()).toEqual([]);
  });

  it('stays while it is young, and without a kubeconfig', async () => {
    const { site, secret } = await withIngress();
    await site.expectFate(
      site.cloud.seed().secret({ name: `kube_ingress_${ID}_shop_new_tls` }),
      'the minimum age is 1d',
    );
    expectExit(await site.run(['prune', '--yes']), 0);
    expect(site.exists(secret)).toBe(true);
  });
});
