// `destroy --tag` can select a part of a kept cluster, where no resource that it selects has the keep tag itself.
import { KEEP_KEY, quoteArgument, type Resource } from '../../plugin/index.ts';
import { type InventoryIndex, formatName } from '../inventory.ts';
import { type Keep, keepsWholeCluster, readKeptMarkKeys, WHOLE_CLUSTER } from '../keep.ts';
import { isFromTagFlag, addUserClaims } from '../names/user-marks.ts';
import { command, option, phrase } from '../phrase.ts';
import type { Attributions } from './attribution.ts';

interface JudgedScan {
  owners: Attributions;
  findKeep(resource: Resource): Keep | undefined;
}

/** Judges the scan as it would look without `--tag`, to find what protects the clusters of the selected resources. */
export class WiderKeeps {
  readonly #scan: JudgedScan;
  /** The resources that have a whole-cluster keep tag but no known cluster, indexed by each of their other tags. */
  readonly #unattributed = new Map<string, Resource>();

  constructor(inventory: InventoryIndex, judge: (inventory: InventoryIndex) => JudgedScan) {
    const resources = [...inventory.resources()];
    const marks = [...new Set(resources.filter(hasWholeClusterTag).flatMap(readKeptMarkKeys))];
    const withoutTags = resources.map((resource) => {
      const claims = resource.claims.filter((claim) => !isFromTagFlag(claim));
      return addUserClaims({ marks }, { ...resource, claims }, resource.userTags);
    });
    this.#scan = judge(inventory.with(withoutTags));
    for (const resource of withoutTags) {
      if (!hasWholeClusterTag(resource) || this.#scan.owners.getAttribution(resource)) continue;
      for (const tag of listUserTags(resource)) this.#unattributed.set(tag, resource);
    }
  }

  findKeep({ key }: Resource): Keep | undefined {
    const resource = this.#scan.owners.inventory.get(key);
    const keep = resource && this.#scan.findKeep(resource);
    return keep?.type === 'user' ? keep : undefined;
  }

  /**
   * A keep tag that was written by hand does not record which tag key identifies its cluster. So any resource that
   * shares a tag with the kept one may be part of the same cluster.
   */
  findDoubt(resource: Resource): Keep | undefined {
    const shared = listUserTags(resource).find((tag) => this.#unattributed.has(tag));
    const tagged = shared === undefined ? undefined : this.#unattributed.get(shared);
    if (!tagged) return undefined;
    return {
      type: 'doubt',
      reason: `may be part of a kept cluster: it shares the tag ${shared} with ${formatName(tagged)}, which has the tag ${KEEP_KEY}=${WHOLE_CLUSTER}`,
      remedy: phrase`run ${command('keep', 'ID', option('marks', 'KEY'))} again for the cluster that owns ${quoteArgument(tagged.id)}, where KEY is the tag key that holds its id. That records which resources the keep tag covers`,
    };
  }
}

/** An attachment does not count, because its labels are those of the borrowed resource that contains it. */
function hasWholeClusterTag(resource: Resource): boolean {
  return resource.host === undefined && keepsWholeCluster(resource);
}

/** Lists the tags whose value could be a cluster's id. Keys are lowercased, as Azure does not preserve their case. */
function listUserTags({ labels = [] }: Resource): string[] {
  return labels
    .map((label) => label.replace(/^[^=]*/, (key) => key.toLowerCase()))
    .filter((label) => /^[^=]+=./s.test(label) && !label.startsWith('cloudreap-'));
}
