// What the flags of a destroy say is to go.
import { join } from 'node:path';
import { DEFAULT_MIN_AGE_MS } from '../../../core/audit/summary.ts';
import { DEFAULT_STATES, type Selector } from '../../../core/guards/select.ts';
import { checkSingleId } from '../../../core/names/cluster-id.ts';
import { checkTag, taggedId } from '../../../core/names/user-marks.ts';
import { checkRequest } from '../../../operations/destroy/cluster-plan.ts';
import { resolvePath } from '../../../files/paths.ts';
import { parseDuration, UsageError } from '../../../plugin/index.ts';
import { type ClusterMetadata, readMetadata } from '../../../targets/metadata.ts';
import type { Context } from '../../context.ts';
import type { Flags } from './command.ts';

export interface One {
  type: 'one';
  cluster: string;
  tags?: string[];
  metadata?: ClusterMetadata;
  metadataFile?: string;
}

export interface Several {
  type: 'several';
  ids: string[];
  selector?: Selector;
}

export async function subjectOf(context: Context, flags: Flags, saidCluster: boolean): Promise<One | Several> {
  const { tag, select, state, olderThan, dir, metadata: file, alias, include } = flags;
  const ids = [...new Set(flags.clusterId)].map(checkSingleId);
  if (!select) refuse({ '--state': state, '--older-than': olderThan }, 'narrows --select; pass that too');
  const oneCluster = { '--dir': dir, '--metadata': file, '--alias': alias };
  if (tag) {
    refuse(
      { '--cluster-id': flags.clusterId, '--select': select, ...oneCluster },
      'is for clusters, and does not go with --tag',
    );
    for (const one of tag) checkTag(one);
    return { type: 'one', cluster: taggedId(tag), tags: [...new Set(tag)] };
  }
  if (select || ids.length > 1) {
    refuse({ ...oneCluster, '--include': include }, 'is for one cluster; destroy that one by itself');
    return { type: 'several', ids, selector: select && selectorOf(select, flags) };
  }
  const metadataFile = metadataPath(context, flags, saidCluster);
  const metadata =
    metadataFile === undefined ? undefined : await readMetadata(metadataFile, context.providers, flags.provider);
  const cluster = ids[0] ?? metadata?.cluster;
  if (cluster === undefined)
    throw new UsageError('name the cluster with --cluster-id, --dir or --metadata, or pass --select or --tag');
  if (metadata && metadata.cluster !== cluster) {
    throw new UsageError(`--cluster-id is ${cluster}, but metadata.json is for ${metadata.cluster}`);
  }
  checkRequest({ cluster: checkSingleId(cluster), aliases: alias });
  return { type: 'one', cluster, metadata, metadataFile };
}

function refuse(flags: Record<string, unknown>, why: string): void {
  const given = Object.keys(flags).find((flag) => flags[flag] !== undefined);
  if (given !== undefined) throw new UsageError(`${given} ${why}`);
}

function selectorOf(patterns: string[], { state: states = [...DEFAULT_STATES], olderThan }: Flags): Selector {
  const odd = patterns.find((pattern) => /[,;|\s[{^$]/.test(pattern));
  if (odd !== undefined) {
    throw new UsageError(
      `--select ${JSON.stringify(odd)}: only * and ? are wildcards; repeat --select for each pattern`,
    );
  }
  return {
    patterns,
    states,
    minAgeMs: olderThan === undefined ? DEFAULT_MIN_AGE_MS : parseDuration(olderThan, '--older-than'),
  };
}

/** `destroy cluster` with nothing else means the current folder, as it does to openshift-install. */
function metadataPath(context: Context, flags: Flags, saidCluster: boolean): string | undefined {
  if (flags.dir !== undefined && flags.metadata !== undefined)
    throw new UsageError('pass --dir or --metadata, not both');
  const dir = flags.dir ?? (saidCluster && flags.clusterId === undefined ? '.' : undefined);
  const path = flags.metadata ?? (dir === undefined ? undefined : join(dir, 'metadata.json'));
  return path === undefined ? undefined : resolvePath(path, context);
}
