import { fakeDate } from '../sweeper/support.ts';
import { A, tenant } from '../tenant/support.ts';

/** A running cluster on the simulated OpenStack that is past its ttl, and a sweep with a grace period of one hour. */
export function sweptCluster(rules = {}) {
  const advance = fakeDate();
  const site = tenant();
  const { network, masters } = site.running(A);
  const [{ server }] = masters;
  const flags = site.config({ target: { sweep: { select: ['ci-*'], ttl: '8h', grace: '1h', ...rules } } });
  const sweep = async () => (await site.run(['sweep', ...flags])).report.clusters[0];
  return {
    ...site,
    advance,
    network,
    server,
    flags,
    sweep,
    pass: async () => (await sweep()).state,
    extend: async (...words: string[]) => (await site.run(['extend', A, ...words])).report,
    /** Removes the extension's tags, as a controller that resets tags would. */
    loseTags() {
      network.tags = network.tags.filter((tag) => !tag.startsWith('cloudreap-not-before'));
      delete server.metadata['cloudreap-not-before'];
    },
  };
}
