// Sorts the resources that are in use and belong to no cluster by the user's own tags.
import { append, type Kind, labelsUnder, type Resource } from '../../plugin/index.ts';

export type TaggedKind = Pick<Kind, 'name' | 'labeller' | 'systemTags'>;

/** cloudreap's own tags say what to do with a resource, and not whose it is. */
const OWN_TAG = /^cloudreap-/i;
/** Keys such as `stack` and `terraform-workspace` name one deployment, unlike a more common tag such as `env`. */
const STACK_TAG = /^([^=]*[-_.:/])?(stack|workspace)([-_.]?(name|id))?=/i;

export interface Sorting {
  /** Maps each untagged resource to the required tags that it lacks. */
  untagged: Map<Resource, string[]>;
  groups: { tags: string[]; resources: Resource[] }[];
}

export class UserTags {
  readonly #kinds: ReadonlyMap<string, TaggedKind>;
  readonly #hasLabellers: boolean;
  /** Maps a borrowed resource's key to the tags that clusters have put on it. */
  readonly #clusterTags = new Map<string, string[]>();

  constructor(kinds: readonly TaggedKind[], resources: Iterable<Resource>) {
    this.#hasLabellers = kinds.some(({ labeller }) => labeller);
    for (const { host = '', hostLabels = [] } of resources)
      for (const label of hostLabels) append(this.#clusterTags, host, label);
    this.#kinds = new Map(kinds.map((kind) => [kind.name, kind]));
  }

  list({ key, kind, labels = [] }: Resource): string[] {
    const systemTags = this.#kinds.get(kind)?.systemTags;
    const clusterTags = this.#clusterTags.get(key);
    return labels.filter(
      (label) =>
        !OWN_TAG.test(label) && !clusterTags?.includes(label) && !systemTags?.test(label.split('=', 1)[0] ?? ''),
    );
  }

  /** Puts each resource either among the untagged ones or in exactly one group. The largest group comes first. */
  sort(resources: readonly Resource[], requiredKeys: readonly string[]): Sorting {
    const frequency = new Map<string, number>();
    if (!requiredKeys.length)
      for (const resource of resources)
        for (const tag of this.list(resource)) frequency.set(tag, (frequency.get(tag) ?? 0) + 1);
    const untagged = new Map<Resource, string[]>();
    const groups = new Map<string, Resource[]>();
    for (const resource of resources) {
      const found = requiredKeys.map((key) => findRequiredTag(resource, key));
      const tags = requiredKeys.length ? found : [chooseTag(this.list(resource), frequency)];
      if (tags.every((tag) => tag !== undefined)) append(groups, JSON.stringify(tags), resource);
      // Nobody could satisfy a check that asks for a tag on a kind that takes none.
      else if (!this.#canBeTagged(resource)) append(groups, '[]', resource);
      else
        untagged.set(
          resource,
          requiredKeys.filter((_key, index) => found[index] === undefined),
        );
    }
    const sorted = [...groups].sort(([a, these], [b, those]) => those.length - these.length || (a < b ? -1 : 1));
    return { untagged, groups: sorted.map(([tags, members]) => ({ tags: JSON.parse(tags), resources: members })) };
  }

  /** A provider that writes no tags at all does not show which of its kinds take none. */
  #canBeTagged({ kind, labels }: Resource): boolean {
    return !this.#hasLabellers || this.#kinds.get(kind)?.labeller !== undefined || Boolean(labels?.length);
  }
}

/** A bare key counts, because a Neutron tag need not have a value. An empty value, as in `owner=`, does not. */
function findRequiredTag({ labels }: Resource, key: string): string | undefined {
  const tag = labelsUnder(labels, key.toLowerCase()).find(({ label, name, value }) => label === name || value.trim());
  return tag && (tag.label === tag.name ? key : `${key}=${tag.value}`);
}

/** Chooses the tag that names a stack, or else the one that the most resources share. A tag with a value wins a tie. */
function chooseTag(tags: readonly string[], frequency: ReadonlyMap<string, number>): string | undefined {
  const stacks = tags.filter((tag) => STACK_TAG.test(tag));
  const compare = (a: string, b: string): number =>
    (frequency.get(b) ?? 0) - (frequency.get(a) ?? 0) ||
    Number(b.includes('=')) - Number(a.includes('=')) ||
    (a < b ? -1 : 1);
  return (stacks.length ? stacks : tags).toSorted(compare)[0];
}
