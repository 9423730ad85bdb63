// What CI jobs leave in a project, with no tag at all. This needs no test runner, so the benchmark uses it too.
import type { ClusterBuilder } from '../providers/openstack/support/cluster-builder.ts';
import { times } from '../providers/openstack/support/session.ts';

/** A Terraform stack: a routed network, a security group, and servers that each have a port and a floating IP. */
export async function buildStack(builder: ClusterBuilder, name: string, count = 1) {
  const network = await builder.routedNetwork(name);
  const group = await builder.securityGroup(name);
  const servers = await times(count, async (index) => {
    const port = await builder.port(`${name}-${index}`, network, { groups: [group] });
    await builder.floatingIp(port);
    return builder.server(`${name}-${index}`, [port]);
  });
  return { network, servers };
}

/** It has only the kinds that `openstack project cleanup` knows. */
export async function buildPlainProject(builder: ClusterBuilder) {
  await Promise.all(['web', 'db', 'cache'].map((name) => buildStack(builder, name, 4)));
  for (const name of ['a', 'b', 'c']) await builder.snapshot(name, await builder.volume(name));
}
