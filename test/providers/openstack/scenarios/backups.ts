// Cinder's backups: chains, backups that outlive their volume, and what a restore copies.
import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { capoDescription, clusterTag, INSTALLER } from '../../../../simulators/openstack/producers.ts';
import { json } from '../../../../simulators/shared/server.ts';
import { pause } from '../../../support/virtual-clock.ts';
import { csiFields } from '../support/cluster-builder.ts';
import type { Item } from '../support/inventory.ts';
import { A, B, type Scenario } from '../support/scenario.ts';

const full = csiFields(A);
const increment = { ...full, incremental: true };
/** Velero's plugin copies the volume's metadata, and adds its own. */
const veleros = { description: 'Velero volume backup', metadata: { ...full.metadata, 'velero.io/backup': 'nightly' } };
/** Cinder's times are in whole seconds. */
const nextSecond = () => pause(1100);

export const backups: Scenario[] = [
  {
    name: 'backups: two chains go newest first, and only with the tag',
    async build({ gone, kept }) {
      const volume = await gone.persistentVolume(A);
      const chain: Item[] = [];
      for (const ownership of [full, increment, increment, full, increment])
        chain.push(await gone.backup(`snapshot-${chain.length}`, volume, ownership));
      await kept.backup('archive', volume);
      await kept.backup('snapshot-9', await kept.persistentVolume(B), csiFields(B));
      const order = [2, 1, 4].map((index): [Item, Item] => [chain[index], chain[index - 1]]);
      return { order, verdicts: { marked: chain } };
    },
  },
  {
    name: 'backups: a base that Cinder still counts as needed, just after its increment went, goes the next time',
    simulatorOnly: 'on the lab it is a rare race',
    surprises: true,
    async build({ gone }) {
      const volume = await gone.persistentVolume(A);
      const base = await gone.backup('base', volume, full);
      await gone.backup('top', volume, increment);
      const message = 'Invalid backup: Incremental backups exist for this backup.';
      let tries = 0;
      return {
        during: async ({ method, url }, next) =>
          method === 'DELETE' && url.pathname.endsWith(base.id) && tries++ === 0
            ? json(400, { badRequest: { code: 400, message } })
            : next(),
        verify: () => expect(tries).toBe(2),
      };
    },
  },
  {
    name: "backups: the user's increment builds on the last available backup, and not on a failed one after it",
    simulatorOnly: "the lab's backups never fail",
    exit: 3,
    async build({ gone, kept, sim }) {
      const volume = await gone.persistentVolume(A);
      await kept.backup('base', volume, full);
      await nextSecond();
      sim.tables.backup.get((await gone.backup('failed', volume, full)).id).status = 'error';
      await nextSecond();
      await kept.backup('archive', volume, { incremental: true });
      return { says: ['archive'] };
    },
  },
  {
    name: 'backups: a chain goes although its volume has gone',
    async build({ gone, kept }) {
      const volume = await gone.persistentVolume(A);
      const base = await gone.backup('base', volume, full);
      const top = await gone.backup('top', volume, increment);
      await kept.backup('archive', volume);
      await gone.discard('volume', volume);
      return { order: [[top, base]] };
    },
  },
  {
    name: "backups: Velero's increment holds the chain below it, and its own chain holds nothing",
    exit: 3,
    async build({ gone, kept }) {
      const [mixed, own] = await Promise.all([gone.persistentVolume(A), gone.persistentVolume(A)]);
      await kept.backup('base', mixed, full);
      const spared = [await kept.backup(`${mixed.id}.backup.1`, mixed, { ...veleros, incremental: true })];
      await gone.backup('top', mixed, increment);
      for (const incremental of [false, true])
        spared.push(await kept.backup(`${own.id}.backup.${spared.length}`, own, { ...veleros, incremental }));
      return { verdicts: { kept: spared }, says: ['velero.io/'] };
    },
  },
  {
    name: "backups: the user's increment of an old snapshot holds the backup before that snapshot, not the last one",
    exit: 3,
    async build({ gone, kept }) {
      const volume = await gone.persistentVolume(A);
      await kept.backup('before', volume, full);
      await nextSecond();
      const snapshot = await gone.snapshot('snapshot-1', volume, full);
      await nextSecond();
      await gone.backup('after', volume, full);
      await kept.backup('archive', volume, { snapshot_id: snapshot.id, incremental: true });
      return { says: ['archive'] };
    },
  },
  {
    name: "backups: a restored volume is only suspected, unless it was restored in place or the cluster's machine carries it",
    async build({ gone, kept }) {
      const volume = await gone.persistentVolume(A);
      const backup = await gone.backup('snapshot-1', volume, full);
      const suspected = [await kept.restore(backup), await kept.restore(backup, await kept.volume('forensics'))];
      await gone.restore(backup, volume);
      const server = await gone.server(`${A}-master-0`, [], { tags: [clusterTag(A)] });
      const carried = await gone.attach(await gone.restore(backup), server);
      return { verdicts: { suspected, marked: [volume], inherited: [carried] } };
    },
  },
  {
    name: "backups: a restore brings back the volume's name and description, which prove nothing",
    async build({ gone, kept }) {
      const machine = `${A}-worker-0-b2c4d`;
      const ownership = { tags: [clusterTag(A)], description: capoDescription(`openshift-machine-api-${A}`) };
      await gone.port(`${machine}-0`, await gone.network(`${A}-openshift`, ownership), ownership);
      const originals = await Promise.all([
        gone.rootVolume(machine),
        gone.volume(`${A}-master-0`, { description: INSTALLER }),
        gone.volume(`${A}-dynamic-pvc-${randomUUID()}`),
      ]);
      const copies = originals.map(async (volume) => kept.restore(await kept.backup('archive', volume)));
      return { verdicts: { suspected: await Promise.all(copies) } };
    },
  },
];
