import { isRecord } from '../../../src/plugin/index.ts';
import { nameOf } from '../client/ids.ts';
import { idsAt, type Item, listAt, tagOf, textAt, textsAt } from '../client/records.ts';
import { CAPZ_ROLE, marksOf, ownersOf, producerOf } from '../marks/claims.ts';
import { COMPUTE_API, type Facts, type Part, type Spec } from './shared/kind.ts';

const OS_DISK = 'properties.storageProfile.osDisk';
const DATA_DISKS = 'properties.storageProfile.dataDisks';
const NICS = 'properties.networkProfile.networkInterfaces';

export const virtualMachine: Spec = {
  kind: 'virtual-machine',
  type: 'Microsoft.Compute/virtualMachines',
  service: 'compute',
  apiVersion: COMPUTE_API,
  role: 'machine',
  listing: 'always',
  needs: ['disk', 'network-interface', 'public-ip', 'lock'],
  deleteQuery: { forceDeletion: 'true' },
  describe(item: Item): Facts {
    const disks = [...listAt(item, OS_DISK), ...listAt(item, DATA_DISKS)];
    const attached = [
      ...disks.map((disk) => ({ ids: idsAt(disk, 'managedDisk'), option: textAt(disk, 'deleteOption') })),
      // Microsoft's client lifts a reference's properties up a level.
      ...listAt(item, NICS).map((nic) => ({
        ids: textsAt(nic, 'id'),
        option: textsAt(nic, 'properties.deleteOption', 'deleteOption')[0],
      })),
    ];
    const where = (deleted: boolean): string[] =>
      attached.filter(({ option }) => (option?.toLowerCase() === 'delete') === deleted).flatMap(({ ids }) => ids);
    const [location, size] = [textAt(item, 'location'), textAt(item, 'properties.hardwareProfile.vmSize')];
    const urgent = isControlPlane(item);
    return {
      traits: { running: isRunning(item) ?? true, urgent, producer: producerOf(item) ?? machineApi(item) },
      takes: where(true),
      uses: [
        ...where(false),
        ...idsAt(item, 'properties.availabilitySet', 'properties.virtualMachineScaleSet'),
        ...identitiesOf(item),
      ],
      parts: partsOf(item),
      principalId: textAt(item, 'identity.principalId'),
      size: location && size ? { location, name: size, count: 1 } : undefined,
    };
  },
};

export const machineExtension: Spec = {
  kind: 'machine-extension',
  type: 'Microsoft.Compute/virtualMachines/extensions',
  service: 'compute',
  apiVersion: COMPUTE_API,
  nesting: 'automatic',
};

export function identitiesOf(item: Item): string[] {
  return listAt(item, 'identity.userAssignedIdentities').filter(isRecord).flatMap(Object.keys);
}

/** Undefined where the body has no power state. */
export function isRunning(item: Item): boolean | undefined {
  const state = textsAt(item, 'properties.instanceView.statuses.code').find((code) => code.startsWith('PowerState/'));
  return state === undefined ? undefined : !/stopped|deallocated/.test(state);
}

function machineApi(item: Item): string | undefined {
  return ownersOf(marksOf(item)).length ? 'machine-api' : undefined;
}

function isControlPlane(item: Item): boolean {
  if (tagOf(item, CAPZ_ROLE) === 'control-plane') return true;
  const cluster = ownersOf(marksOf(item)).find((id) => item.name.startsWith(`${id}-`)) ?? '';
  return /-(master|control-?plane|bootstrap)(-|\d|$)/.test(item.name.slice(cluster.length));
}

function partsOf(item: Item): Part[] {
  const isNamedAfter = (id: string, pattern: RegExp): boolean => {
    const name = nameOf(id).toLowerCase();
    return name.startsWith(item.name.toLowerCase()) && pattern.test(name.slice(item.name.length));
  };
  const disksAt = (path: string): { id: string; certain: boolean }[] =>
    listAt(item, path).flatMap((disk) => {
      const madeWithIt = /^(FromImage|Empty)$/i.test(textAt(disk, 'createOption') ?? '');
      return idsAt(disk, 'managedDisk').map((id) => ({ id, certain: madeWithIt || isNamedAfter(id, /^_/) }));
    });
  const nics = idsAt(item, NICS).map((id) => ({
    id,
    certain: isNamedAfter(id, /^-nic(-?\d+)?$/),
    evidence: 'network interface of',
  }));
  return [
    ...disksAt(OS_DISK).map((disk) => ({ ...disk, evidence: 'OS disk of', isRootDisk: true })),
    // Any other disk or further interface was made apart from the machine, and may be anybody's.
    ...disksAt(DATA_DISKS)
      .filter(({ certain }) => certain)
      .map((disk) => ({ ...disk, evidence: 'data disk of' })),
    ...nics.filter(({ certain }, index) => certain || index === 0),
  ];
}
