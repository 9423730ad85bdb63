import { CloudError, type StepContext } from 'cloudreap/plugin';
import type { Arm } from '../client/arm.ts';
import { ArmOperation, isUnderWay } from '../client/operation.ts';
import { type ArmRecord, getIds, getText, getTexts, getValues } from '../client/records.ts';
import { findMachineIn } from '../marks/names.ts';
import { type AzureKind, NETWORK_API } from './shared/kind.ts';

const ADDRESSES = 'properties.ipConfigurations.properties';

export const networkInterface: AzureKind = {
  name: 'network-interface',
  type: 'Microsoft.Network/networkInterfaces',
  ...NETWORK_API,
  listing: 'always',
  reportsIdle: true,
  needs: ['virtual-machine', 'public-ip'],
  describe(record) {
    const usedBy = getIds(record, 'properties.virtualMachine');
    const [madeFor] = getIds(record, 'properties.privateEndpoint', 'properties.privateLinkService');
    const cascadesTo = getValues(record, `${ADDRESSES}.publicIPAddress`)
      .filter((address) => getText(address, 'properties.deleteOption')?.toLowerCase() === 'delete')
      .flatMap((address) => getText(address, 'id') ?? []);
    const used = [
      'subnet',
      'publicIPAddress',
      'loadBalancerBackendAddressPools',
      'loadBalancerInboundNatRules',
      'applicationSecurityGroups',
    ];
    // A service such as NetApp Files uses its interfaces without a machine.
    const hasWorkload = getValues(record, 'properties.hostedWorkloads').length > 0;
    const idle =
      usedBy.length || madeFor || hasWorkload || !record.properties
        ? undefined
        : 'it is not attached to a virtual machine';
    const machine = findMachineIn(networkInterface.name, record.name);
    return {
      traits: { idle, purpose: idle && machine ? { type: 'machine-part', machines: [machine] } : undefined },
      uses: getIds(record, 'properties.networkSecurityGroup', ...used.map((name) => `${ADDRESSES}.${name}`)),
      usedBy,
      unusedEvidence: usedBy.length && !hasWorkload ? 'its virtual machine is not running' : undefined,
      cascadesTo,
      madeFor,
      addresses: getTexts(record, `${ADDRESSES}.privateIPAddress`).map((address) => address.toLowerCase()),
    };
  },
  actions: ({ arm }, defaults) => ({
    ...defaults,
    async remove(resource, context) {
      if (resource.data.record) await repairIfFailed(arm, resource.data.record, context);
      return defaults.remove(resource, context);
    },
  }),
};

/** Azure may refuse to delete an interface in the state Failed until it has been written back unchanged. */
async function repairIfFailed(arm: Arm, record: ArmRecord, { signal, wait }: StepContext): Promise<void> {
  const etag = getText(record, 'etag');
  // Without an ETag, the write could bring back what another run has just deleted.
  if (getText(record, 'properties.provisioningState') !== 'Failed' || etag === undefined) return;
  try {
    const call = await arm.call(record.id, signal);
    const reply = await arm.rest.send({ ...call, method: 'PUT', body: record, etag });
    if (isUnderWay(reply)) await wait(new ArmOperation(arm.rest, call.service, async () => 'gone', reply));
  } catch (error) {
    // The delete is tried all the same, and its answer is the one to report.
    if (!(error instanceof CloudError) || error.kind === 'changed') throw error;
  }
}
