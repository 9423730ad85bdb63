import { expect, it } from 'vitest';
import type { Disk, Machine } from '../../../providers/vsphere/client/inventory.ts';
import { isOwnDisk } from '../../../providers/vsphere/kinds/vm.ts';
import { readZoneName } from '../../../providers/vsphere/producers/openshift-installer.ts';
import { claimVmByName } from '../../../providers/vsphere/producers/registry.ts';

it.each([
  ['[a] node/node.vmx', '[a] node/disk1.vmdk', true],
  ['[a] node/node.vmx', '[b] node/node_1-000002.vmdk', true],
  ['[a] node/node.vmtx', '[b] node/node_1.vmdk', true],
  ['[a] node/node.vmx', '[b] node/ledger.vmdk', false],
  ['[a] node/node.vmx', '[a] node-2/node.vmdk', false],
  ['[a] node/node.vmx', '[a] node/below/node.vmdk', false],
  ['[a] node.vmx', '[a] ledger.vmdk', false],
  ['', '', false],
])('the VM %s owns the disk %s: %s', (vmx, file, owns) => {
  expect(isOwnDisk({ vmx } as Machine, { file } as Disk)).toBe(owns);
  expect(isOwnDisk({ vmx } as Machine, { file, volumeId: 'first-class' } as Disk)).toBe(false);
});

it.each([
  ['poweredOn', ['bootstrap', 'master-0', 'master-x7k2p-1', 'worker-3', 'worker-x7k2p', 'worker-0-x7k2p'], ['prod']],
  ['poweredOn', ['master', 'master-0-old', 'worker-0-clone', 'bootstrap-notes', 'rhcos-zone1', 'MASTER-0'], []],
  ['poweredOn', ['worker-0-ab01c', 'master-ab01c-2', 'infra-x7k2p', 'infra-1-x7k2p'], ['prod']],
  ['poweredOn', ['worker-proxy', 'worker-0-copy2', 'worker-0-x7k2p-old', 'worker-0-backup', 'master-clone-0'], []],
  ['poweredOff', ['rhcos', 'rhcos-zone1'], ['prod']],
])('a VM that is %s and named prod-%j names %j', (powerState, rests, clusters) => {
  for (const rest of rests) {
    const claims = claimVmByName(`prod-${rest}`, { powerState, isTemplate: false } as Machine);
    expect(
      claims.map(({ cluster }) => cluster),
      rest,
    ).toEqual(clusters);
  }
});

it.each([
  ['prod-us-east', ['prod', 'prod-us']],
  ['prod-x7k2p-zone1', ['prod-x7k2p']],
  ['prod-x7k2p-2-bcdfg-zone1', ['prod-x7k2p-2-bcdfg']],
  ['prod-', []],
])('the VM group %s may name %j', (name, clusters) => {
  expect(readZoneName(name).map(({ cluster }) => cluster)).toEqual(clusters);
});
