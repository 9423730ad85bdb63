import { copyWith, type Inspection, isRecord, orNothing } from 'cloudreap/plugin';
import { isNotFound } from '../client/errors.ts';
import { parseName } from '../client/ids.ts';
import { type ArmRecord, getIds, getText, getTexts, getValues } from '../client/records.ts';
import type { Part } from '../facts.ts';
import { type AzureKind, COMPUTE_API } from './shared/kind.ts';

const OS_DISK = 'properties.storageProfile.osDisk';
const DATA_DISKS = 'properties.storageProfile.dataDisks';
const NICS = 'properties.networkProfile.networkInterfaces';

export const virtualMachine: AzureKind = {
  name: 'virtual-machine',
  type: 'Microsoft.Compute/virtualMachines',
  ...COMPUTE_API,
  role: 'machine',
  listing: 'always',
  needs: ['disk', 'network-interface', 'public-ip', 'lock'],
  deleteQuery: { forceDeletion: 'true' },
  describe(record) {
    const disks = [...getValues(record, OS_DISK), ...getValues(record, DATA_DISKS)];
    const attached = [
      ...disks.map((disk) => ({ ids: getIds(disk, 'managedDisk'), option: getText(disk, 'deleteOption') })),
      // Microsoft's client lifts a reference's properties up a level.
      ...getValues(record, NICS).map((nic) => ({
        ids: getTexts(nic, 'id'),
        option: getTexts(nic, 'properties.deleteOption', 'deleteOption')[0],
      })),
    ];
    const listAttached = (isDeletedWithMachine: boolean): string[] =>
      attached
        .filter(({ option }) => (option?.toLowerCase() === 'delete') === isDeletedWithMachine)
        .flatMap(({ ids }) => ids);
    const location = getText(record, 'location');
    const size = getText(record, 'properties.hardwareProfile.vmSize');
    return {
      traits: { running: isRunning(record) ?? true, purpose: { type: 'machine' } },
      cascadesTo: listAttached(true),
      uses: [
        ...listAttached(false),
        ...getIds(record, 'properties.availabilitySet', 'properties.virtualMachineScaleSet'),
        ...readIdentities(record),
      ],
      createdFrom: getIds(record, 'properties.storageProfile.imageReference'),
      parts: readParts(record),
      principalId: getText(record, 'identity.principalId'),
      size: location && size ? { location, name: size, count: 1 } : undefined,
    };
  },
  actions: ({ arm }, defaults) => ({
    ...defaults,
    // A machine's own body has no power state.
    async inspect({ id }, signal): Promise<Inspection> {
      const call = await arm.call(id, signal, { $expand: 'instanceView' });
      const body = await arm.rest.get(call).catch(orNothing(isNotFound));
      return body && isRunning(body) ? { inUse: 'is running' } : {};
    },
  }),
};

export function readIdentities(record: ArmRecord): string[] {
  return getValues(record, 'identity.userAssignedIdentities').filter(isRecord).flatMap(Object.keys);
}

/** Returns undefined if the body has no power state. A machine that failed before it had one is not running. */
export function isRunning(body: unknown): boolean | undefined {
  const codes = getTexts(body, 'properties.instanceView.statuses.code');
  const state = codes.find((code) => code.startsWith('PowerState/'));
  if (state !== undefined) return !/stopped|deallocated/.test(state);
  return codes.some((code) => code.startsWith('ProvisioningState/failed')) ? false : undefined;
}

/** Azure charges for a machine that is only stopped. See https://learn.microsoft.com/azure/virtual-machines/states-billing. */
export function isDeallocated(body: unknown): boolean {
  return getTexts(body, 'properties.instanceView.statuses.code').includes('PowerState/deallocated');
}

function readParts(record: ArmRecord): Part[] {
  const isNamedAfter = (id: string, pattern: RegExp): boolean => {
    const name = parseName(id).toLowerCase();
    return name.startsWith(record.name.toLowerCase()) && pattern.test(name.slice(record.name.length));
  };
  const readDisks = (path: string): { id: string; certain: boolean }[] =>
    getValues(record, path).flatMap((disk) => {
      const madeWithIt = /^(FromImage|Empty)$/i.test(getText(disk, 'createOption') ?? '');
      return getIds(disk, 'managedDisk').map((id) => ({ id, certain: madeWithIt || isNamedAfter(id, /^_/) }));
    });
  const nics = getIds(record, NICS).map((id) => ({
    id,
    certain: isNamedAfter(id, /^-nic(-?\d+)?$/),
    evidence: 'network interface of',
  }));
  return [
    ...readDisks(OS_DISK).map((disk): Part => copyWith(disk, { evidence: 'OS disk of', isRootDisk: true })),
    // Any other disk, and any further interface, was created separately from the machine and may belong to anybody.
    ...readDisks(DATA_DISKS)
      .filter(({ certain }) => certain)
      .map((disk): Part => copyWith(disk, { evidence: 'data disk of' })),
    ...nics.filter(({ certain }, index) => certain || index === 0),
  ];
}
