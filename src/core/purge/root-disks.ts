// A root disk is deleted with its machine, but once that machine is gone it looks like any other data. So a purge that
// deletes no data tags the disk first, and a rerun then finishes the job.
import type { Resource } from '../../plugin/index.ts';
import { digest } from '../digest.ts';
import { type InventoryIndex, isMachine } from '../inventory.ts';
import { listLabelValues } from '../keep.ts';
import { createLabelStep, indexStepsByResource, type Step } from '../plan/step.ts';

const ROOT_DISK_KEY = 'cloudreap-root-disk';

export class RootDisks {
  readonly #inventory: InventoryIndex;
  #machineDigests: ReadonlySet<string> | undefined;

  constructor(inventory: InventoryIndex) {
    this.#inventory = inventory;
  }

  /**
   * Finds the machine whose own root disk this is. A disk that has a name of the user's own, and that the cloud would
   * not delete with the machine, is meant to outlive it.
   */
  findMachine(disk: Resource): Resource | undefined {
    const { holdsData, purpose, key } = disk;
    const machine = isDisk(disk) && !holdsData ? this.#inventory.get(purpose?.partOf ?? '') : undefined;
    if (!machine || !isMachine(machine)) return undefined;
    const diesWithMachine = this.#inventory
      .incoming(machine)
      .some(({ from, link }) => from.key === key && (link.relation === 'keeps' || link.relation === 'dies-with'));
    return diesWithMachine || !purpose?.renamed ? machine : undefined;
  }

  /** Whether a purge needs the user's consent to delete data before it may delete this resource. */
  isData(resource: Resource): boolean {
    const mayBeData = resource.holdsData === true || isDisk(resource);
    return mayBeData && !this.findMachine(resource) && !this.#wasLeftByPurge(resource);
  }

  /** Adds a step that tags each root disk that outlasts its machine, and makes the machine wait for it. */
  addTagSteps(steps: readonly Step[], canLabel: (resource: Resource) => boolean): Step[] {
    const removals = indexStepsByResource(steps);
    const tagSteps = [...removals].flatMap(([disk, diskStep]): Step[] => {
      const machine = this.findMachine(disk);
      const machineStep = machine && removals.get(machine);
      if (!machine || !machineStep || machineStep === diskStep || !canLabel(disk)) return [];
      const value = `${digest(disk.key)}-${digest(machine.key)}`;
      if (listLabelValues(disk.labels, ROOT_DISK_KEY).includes(value)) return [];
      const id = `label:${disk.key}`;
      for (const step of [machineStep, diskStep]) step.after.push(id);
      return [{ ...createLabelStep(id, disk, { key: ROOT_DISK_KEY, value }), isOptional: true }];
    });
    return [...tagSteps, ...steps];
  }

  /** The tag does not count on a copy of the disk, on a disk that is in use again, or while its machine exists. */
  #wasLeftByPurge(disk: Resource): boolean {
    return listLabelValues(disk.labels, ROOT_DISK_KEY).some((value) => {
      const [ofDisk, ofMachine = ''] = value.split('-');
      this.#machineDigests ??= new Set(
        [...this.#inventory.resources()].filter(isMachine).map(({ key }) => digest(key)),
      );
      return (
        ofDisk === digest(disk.key) &&
        !this.#machineDigests.has(ofMachine) &&
        !this.#inventory.listAttachedMachines(disk).length
      );
    });
  }
}

function isDisk({ purpose, usage }: Resource): boolean {
  return purpose?.type === 'machine-part' && usage?.diskGb !== undefined;
}
