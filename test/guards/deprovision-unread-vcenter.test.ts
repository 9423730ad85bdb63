import { expect, it } from 'vitest';
import { LOGIN } from '../../simulators/vsphere/simulator.ts';
import { onVsphere } from '../deprovision/clouds.ts';
import { CREDENTIALS } from '../deprovision/hive-job.ts';
import { jobFor } from '../deprovision/support.ts';
import { expectExit } from '../prune/support.ts';

const listOf = (...hosts: string[]) => ({ vCenters: JSON.stringify(hosts.map((vCenter) => ({ vCenter, ...LOGIN }))) });

it.each(['metadata', 'legacy'] as const)(
  "in the %s form, nothing is deleted until the Secret lists each of the cluster's vCenters",
  async (form) => {
    const near = await onVsphere();
    const far = await onVsphere();
    const cloud = {
      ...near,
      credentials: listOf(near.host),
      certificates: { 'near.crt': near.certificates['.cacert'], 'far.crt': far.certificates['.cacert'] },
      section: { VCenters: [{ vCenter: near.host }, { vCenter: far.host }] },
      flags: ['--vsphere-vcenters', `${near.host},${far.host}`],
    };
    const job = await jobFor(cloud, form);
    expectExit(await job.run(), 2);
    expect(job.record().summary).toContain(`cannot read the cluster's vCenter ${far.host}`);
    expect(job.writes()).toEqual([]);

    job.namespace.secret(CREDENTIALS, listOf(near.host, `https://${far.host}/sdk`));
    expectExit(await job.run(), 0);
    expect([near.ids(), far.ids()]).toEqual([near.others, far.others]);
  },
);
