import { expect, it } from 'vitest';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { CSI_DISK, Group, owned } from '../../simulators/azure/parts.ts';
import { Front } from '../../simulators/shared/server.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import { timed } from '../providers/azure/scene.ts';
import { runCommand } from '../support/in-process.ts';

it.each([
  { isStopped: true, state: 'remains' },
  { isStopped: false, state: 'unknown' },
])(
  'calls a lone disk’s cluster $state when the only machine has no owner, and stopped is $isStopped',
  timed(async ({ isStopped, state }) => {
    const cloud = new AzureCloud();
    const group = new Group(cloud, 'team', undefined, Date.now() - 86_400_000);
    group.disk('pvc-orders', { ...CSI_DISK, ...owned('ci-shop') });
    cloud.get(group.machine('bastion').id).stopped = isStopped;

    const argv = ['audit', '--provider', 'azure', ...FLAGS, '--format', 'json'];
    const { stdout } = await runCommand(argv, { env: ENV, providers: [azureAt(new Front(cloud))] });

    expect(JSON.parse(stdout).clusters).toMatchObject([{ id: 'ci-shop', state }]);
  }),
);
