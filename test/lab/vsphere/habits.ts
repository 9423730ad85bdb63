import { element, leaf, reference, type Xml } from '../../../providers/vsphere/client/xml.ts';
import type { SimReply } from '../../../simulators/shared/server.ts';
import { Fault, buildSoapReply } from '../../../simulators/vsphere/faults.ts';

const property = (name: string, value: string) => element('propSet', leaf('name', name), value);

/** What a real vCenter shows and VMware's simulator cannot hold. The seeder fills it, and the proxy applies it. */
export class Habits {
  /** By VM, the date that it reports. */
  readonly dates = new Map<string, string>();
  /** By VM, until when only its folder shows it. */
  readonly hiddenUntil = new Map<string, number>();
  /** Host clusters whose configuration the login may not read. */
  readonly viewOnly = new Set<string>();
  readonly snapshots = new Map<string, { name: string; volume: string }>();
  /** By id, the result of each task that was answered here. */
  readonly #results = new Map<string, string>();

  /** The reply to a call that must not reach the simulator. */
  answer(method: string, call: Xml): SimReply | undefined {
    if (this.#isHidden(call.textAt('_this') ?? '')) return new Fault('ManagedObjectNotFound').reply();
    const result = this.#resultOf(method, call);
    if (result === undefined) return undefined;
    const id = `task-cns-${this.#results.size}`;
    this.#results.set(id, result);
    return buildSoapReply(method, reference('returnval', { type: 'Task', id }));
  }

  /** The simulator has never heard of a task that was answered here, and leaves it out of a retrieval. */
  tasksIn(retrieval: Xml): string[] {
    const asked = retrieval.need('specSet').all('objectSet');
    return asked.flatMap((objectSet) => {
      const task = objectSet.need('obj').ref;
      const result = this.#results.get(task.id);
      if (!result) return [];
      const info = property('info', element('val', leaf('state', 'success'), result));
      return element('objects', reference('obj', task), info);
    });
  }

  /** One `objects` element of a retrieval, as a real vCenter would give it. */
  show(object: string, soapAction: string): string[] {
    const [, head = '', id = ''] = /^<objects>(<obj [^>]*>([^<]*)<\/obj>)/.exec(object) ?? [];
    const date = this.dates.get(id);
    let shown = object;
    if (date) shown = shown.replace(head, head + property('config.createDate', leaf('val', date)));
    if (this.viewOnly.has(id)) {
      const refusal = element('missingSet', leaf('path', 'configurationEx'), new Fault('NoPermission').embed('fault'));
      shown = shown.replace(/<propSet><name>configurationEx<.*?<\/propSet>/s, refusal);
    }
    // A type of the vsan namespace cannot be shown to a caller of another.
    if (!soapAction.includes('urn:vsan/')) shown = shown.replace(/<result [^>]*type="Cns.*<\/result>/s, '');
    return this.#isHidden(id) ? [] : [shown];
  }

  #isHidden(id: string): boolean {
    return Date.now() < (this.hiddenUntil.get(id) ?? 0);
  }

  #resultOf(method: string, call: Xml): string | undefined {
    const batch = (fault?: Fault) =>
      element('result:CnsVolumeOperationBatchResult', element('volumeResults', fault?.embed('fault') ?? ''));
    const snapshots = [...this.snapshots];
    if (method === 'CnsDeleteVolume' && snapshots.some(([, { volume }]) => volume === call.textAt('volumeIds.id')))
      return batch(new Fault('CnsFault', 'It has snapshots.'));
    if (method === 'CnsDeleteSnapshots') {
      const wasThere = this.snapshots.delete(call.need('snapshotDeleteSpecs.snapshotId.id').text);
      return batch(wasThere ? undefined : new Fault('NotFound'));
    }
    // With none, the simulator refuses the call, as a vCenter before 7.0 U3 does.
    if (method !== 'CnsQuerySnapshots' || !snapshots.length) return undefined;
    const entries = snapshots.map(([id, { name, volume }]) => {
      const ids = [element('snapshotId', leaf('id', id)), element('volumeId', leaf('id', volume))];
      return element('entries', element('snapshot', ids, leaf('description', name)));
    });
    const cursor = element('cursor', leaf('offset', entries.length), leaf('totalRecords', entries.length));
    return element('result:CnsSnapshotQueryResult', entries, cursor);
  }
}
