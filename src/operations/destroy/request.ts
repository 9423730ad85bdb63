import type { SavedAnswer } from '../../core/ask/answer.ts';
import { type ClusterState, DEFAULT_MIN_AGE_MS } from '../../core/audit/summary.ts';
import type { Criteria } from '../../core/guards/guards.ts';
import { DEFAULT_STATES, type Selector } from '../../core/guards/select.ts';
import type { KeepRule } from '../../core/keep.ts';
import { stripNamespace } from '../../core/names/cluster-id.ts';
import { getTaggedId } from '../../core/names/user-marks.ts';
import { option, phrase, type Phrase, type Wording } from '../../core/phrase.ts';
import { checkSingleId, checkTag, refuse } from '../input.ts';

/** What a person asks a destroy for, with flags or through the library. */
export interface DestroyOptions {
  /** One id, or a list of ids. For a list, the report has a part for each cluster. */
  cluster?: string | readonly string[];
  /** Patterns for cluster ids, with `*` and `?` as wildcards. */
  select?: readonly string[];
  /** With `select`: the states that a cluster may be in. By default only `remains`. */
  states?: readonly ClusterState[];
  /** With `select`: the minimum age of a cluster, by default one hour. With `tags`: that of each resource. */
  olderThanMs?: number;
  /** Instead of a cluster, destroys the resources that have all of these tags. Each is `key` or `key=value`. */
  tags?: readonly string[];
  aliases?: readonly string[];
  include?: readonly string[];
  keep?: readonly KeepRule[];
  keepData?: boolean;
  deleteRetained?: boolean;
  failIfNotFound?: boolean;
}

export interface DestroyRequest
  extends Pick<DestroyOptions, 'keep' | 'keepData' | 'deleteRetained' | 'failIfNotFound'> {
  clusters: readonly RequestedCluster[];
  selector?: Selector;
  /** For a teardown by tags: the minimum age of each resource. A saved plan also has the time at which it was made. */
  ageLimit?: { olderThanMs: number; now?: number };
  /** Whether the report lists each cluster by itself. Otherwise there is exactly one, and no selector. */
  isList: boolean;
}

/** A cluster that a person has named, or that a saved plan lists. */
export interface RequestedCluster {
  id: string;
  aliases?: readonly string[];
  /** The ids, keys or names of resources that a person declares to be the cluster's. */
  include?: readonly string[];
  /** The included resources of a saved plan, which records who owned each when the person named it. */
  included?: readonly Inclusion[];
  /** For a cluster that a pattern selected for a saved plan: the criteria that the guards have to check again. */
  criteria?: Criteria;
  /** What the cluster's own Kubernetes API said when the plan was saved. */
  answer?: SavedAnswer;
}

export interface Inclusion {
  key: string;
  /** The other clusters that owned the resource then. */
  owners: readonly string[];
}

/** Refuses options that contradict each other. With `tags`, the caller also has to open its target with them. */
export function parseDestroyOptions(options: DestroyOptions, wording: Wording): DestroyRequest {
  const { select, tags, aliases, include, keep, keepData, deleteRetained, failIfNotFound } = options;
  const policy = { keep, keepData, deleteRetained, failIfNotFound };
  const ids = [...new Set([options.cluster ?? []].flat())].map((id) => checkSingleId(id, wording));
  function refuseGiven(names: readonly (keyof DestroyOptions)[], problem: Phrase): void {
    const given = names.find((name) => [options[name] ?? []].flat().length > 0);
    if (given !== undefined) refuse(wording, phrase`${option(given)} ${problem}`);
  }

  if (!select)
    refuseGiven(
      ['states'],
      phrase`works only with ${option('select')}. Add ${option('select')}, or remove this option`,
    );
  if (!select && !tags)
    refuseGiven(
      ['olderThanMs'],
      phrase`works only with ${option('select')} or ${option('tags')}. Add one of them, or remove this option`,
    );
  if (tags) {
    refuseGiven(
      ['cluster', 'select', 'aliases'],
      phrase`cannot be combined with ${option('tags')}. Choose either clusters or tags`,
    );
    for (const tag of tags) checkTag(tag, wording);
    const ageLimit = options.olderThanMs ? { olderThanMs: options.olderThanMs } : undefined;
    return { clusters: [{ id: getTaggedId(tags), include }], isList: false, ageLimit, ...policy };
  }
  if (select || Array.isArray(options.cluster)) {
    refuseGiven(['aliases', 'include'], 'works only for a single cluster. Destroy that cluster by itself');
    const clusters = [...new Set(ids.map(stripNamespace))].map((id) => ({ id }));
    return { clusters, selector: select && parseSelector(select, options, wording), isList: true, ...policy };
  }
  const [id] = ids;
  if (id === undefined)
    refuse(
      wording,
      phrase`no cluster was given. Name one with ${option('cluster')}, match several with ${option('select')}, or choose resources by tag with ${option('tags')}`,
    );
  return { clusters: [{ id, aliases, include }], isList: false, ...policy };
}

function parseSelector(patterns: readonly string[], options: DestroyOptions, wording: Wording): Selector {
  const odd = patterns.find((pattern) => /[,;|\s[{^$]/.test(pattern));
  if (odd !== undefined) {
    const select = option('select');
    refuse(
      wording,
      phrase`${JSON.stringify(odd)} is not a valid pattern for ${select}. The only wildcards are * and ?. Pass each pattern as a separate value`,
    );
  }
  return { patterns, states: options.states ?? DEFAULT_STATES, minAgeMs: options.olderThanMs ?? DEFAULT_MIN_AGE_MS };
}
