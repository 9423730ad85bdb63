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

/** Judges a scan as it looks without `--tag`, to find what protects the clusters that the selected resources are in. */
export class WiderKeeps {
  readonly #scan: JudgedScan;
  /** By each of their tags, the resources with a whole-cluster keep tag whose cluster nothing identifies. */
  readonly #unattributed = new Map<string, Resource>();

  constructor(inventory: InventoryIndex, judge: (inventory: InventoryIndex) => JudgedScan) {
    const resources = [...inventory.resources()];
    const marks = [...new Set(resources.filter(hasWholeClusterTag).flatMap(readKeptMarkKeys))];
    const withoutTags = resources.map((resource) => {
      const claims = resource.claims.filter((claim) => !isFromTagFlag(claim));
      return addUserClaims({ marks }, { ...resource, claims }, resource.userTags);
    });
    this.#scan = judge(inventory.with(withoutTags));
    for (const tagged of withoutTags.filter((one) => hasWholeClusterTag(one) && !this.#scan.owners.getAttribution(one)))
      for (const tag of listUserTags(tagged)) this.#unattributed.set(tag, tagged);
  }

  findKeep({ key }: Resource): Keep | undefined {
    const resource = this.#scan.owners.inventory.get(key);
    const keep = resource && this.#scan.findKeep(resource);
    return keep?.type === 'wish' ? keep : undefined;
  }

  /** A keep tag that was written by hand does not say which key names its cluster, so any tag that it shares may. */
  findDoubt(resource: Resource): Keep | undefined {
    const shared = listUserTags(resource).find((tag) => this.#unattributed.has(tag));
    const tagged = shared === undefined ? undefined : this.#unattributed.get(shared);
    if (!tagged) return undefined;
    return {
      type: 'doubt',
      reason: `may be part of a kept cluster: it shares the tag ${shared} with ${formatName(tagged)}, which has ${KEEP_KEY}=${WHOLE_CLUSTER}`,
      remedy: phrase`run ${command('keep', 'ID', option('marks', 'KEY'))} again for the cluster of ${quoteArgument(tagged.id)}, which records the key that names it`,
    };
  }
}

/** A tie's labels are those of the borrowed resource that holds it. */
function hasWholeClusterTag(resource: Resource): boolean {
  return resource.host === undefined && keepsWholeCluster(resource);
}

/** The tags whose value could be a cluster's id. Keys are in lower case, since Azure does not preserve theirs. */
function listUserTags({ labels = [] }: Resource): string[] {
  return labels
    .map((label) => label.replace(/^[^=]*/, (key) => key.toLowerCase()))
    .filter((label) => /^[^=]+=./s.test(label) && !label.startsWith('cloudreap-'));
}
