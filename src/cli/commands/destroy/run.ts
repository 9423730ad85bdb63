import { join } from 'node:path';
import type { ClusterState } from '../../../core/audit/summary.ts';
import type { SweepPolicy } from '../../../core/sweep/types.ts';
import { resolvePath } from '../../../files/paths.ts';
import { destroy } from '../../../operations/destroy/operation.ts';
import { type DestroyRequest, parseDestroyOptions } from '../../../operations/destroy/request.ts';
import { checkSingleId } from '../../../operations/input.ts';
import { parseDuration, quoteArgument, UsageError } from '../../../plugin/index.ts';
import { COMMAND_LINE_WORDING } from '../../../report/phrases.ts';
import { refuseClusterSettings } from '../../../targets/cluster-settings.ts';
import { readMetadata } from '../../../targets/metadata.ts';
import { chooseClusterIds } from '../../cluster-arguments.ts';
import type { Context } from '../../context.ts';
import { type Job, type OperationFlags, runJob } from '../../run-operation.ts';

export interface Flags extends OperationFlags {
  clusterId?: string[];
  select?: string[];
  state?: ClusterState[];
  olderThan?: string;
  tag?: string[];
  failIfNotFound?: boolean;
  dir?: string;
  metadata?: string;
  include?: string[];
  alias?: string[];
  keepData?: boolean;
  deleteRetained?: boolean;
}

export async function run(context: Context, flags: Flags, args: string[]): Promise<number> {
  const { select, state: states, tag, alias: aliases, include, keepData, deleteRetained, failIfNotFound } = flags;
  const hasClusterWord = args[0] === 'cluster';
  const ids = readIds(context, flags, hasClusterWord ? args.slice(1) : args, hasClusterWord);
  const install = await readInstall(context, flags, ids, hasClusterWord);
  const cluster = ids.length > 1 ? ids : (ids[0] ?? install?.metadata.cluster);
  if (cluster === undefined && !select && !tag && !states && flags.olderThan === undefined)
    throw new UsageError(
      'name the cluster to destroy, as in "cloudreap destroy ID", or use --dir, --metadata, --select or --tag',
    );
  const olderThanMs = flags.olderThan === undefined ? undefined : parseDuration(flags.olderThan, '--older-than');
  const tags = tag && [...new Set(tag)];
  const options = {
    cluster,
    select,
    states,
    olderThanMs,
    tags,
    aliases,
    include,
    keepData,
    deleteRetained,
    failIfNotFound,
  };
  const request = parseDestroyOptions(options, COMMAND_LINE_WORDING);
  return runJob(context, flags, {
    operation: destroy,
    request,
    scope: { clusterId: request.isList ? undefined : request.clusters[0]?.id, tags },
    install,
    configure(asked, spec, config) {
      if (asked.isList || tags) refuseClusterSettings(context.providers, spec, COMMAND_LINE_WORDING);
      return applySweepPolicy(asked, config?.targets.find(({ name }) => name === spec.name)?.sweep, olderThanMs);
    },
    savesConfig: select !== undefined,
  });
}

/** Returns the ids from the arguments or from `--cluster-id`. `words` are the arguments after any word `cluster`. */
function readIds(context: Context, flags: Flags, words: readonly string[], hasClusterWord: boolean): string[] {
  const ids = chooseClusterIds(context, words, flags.clusterId).map((id) => checkSingleId(id));
  if (!words.length) return ids;
  // If this form worked, `destroy cluster $ID` with an unset variable would destroy the current folder's cluster.
  if (hasClusterWord) {
    throw new UsageError(
      `"destroy cluster" reads the id from metadata.json, as openshift-install does. To name the cluster yourself, leave out the word "cluster": cloudreap destroy ${words.map(quoteArgument).join(' ')}`,
    );
  }
  // A cluster that is named skips the guards, so a second pattern or tag that lacks its flag must not become an id.
  const selecting = (['select', 'tag'] as const).find((flag) => flags[flag] !== undefined);
  if (selecting) {
    throw new UsageError(
      `the argument "${words[0]}" cannot be combined with --${selecting}. Put each value in quotes, with its own --${selecting}`,
    );
  }
  return ids;
}

/**
 * Applies the minimum age and `keepData` of the target's sweep to `--select`, so that it keeps what a sweep would keep.
 * `--older-than` overrides that age.
 */
function applySweepPolicy(
  request: DestroyRequest,
  sweep: SweepPolicy | undefined,
  olderThanMs: number | undefined,
): DestroyRequest {
  const { selector } = request;
  if (!selector || !sweep) return request;
  const minAgeMs = olderThanMs ?? Math.max(selector.minAgeMs, sweep.minAgeMs);
  return { ...request, selector: { ...selector, minAgeMs }, keepData: request.keepData || sweep.keepData };
}

/** Reads the metadata.json that the flags name, if they name one. */
async function readInstall(
  context: Context,
  flags: Flags,
  ids: readonly string[],
  hasClusterWord: boolean,
): Promise<Job<never>['install']> {
  const given = (['dir', 'metadata'] as const).find((flag) => flags[flag] !== undefined);
  if (flags.tag || flags.select || ids.length > 1) {
    const problem = flags.tag
      ? 'names a cluster, so it cannot be combined with --tag'
      : 'names one cluster, so it cannot be combined with --select or with several ids. Destroy that cluster separately';
    if (given) throw new UsageError(`--${given} ${problem}`);
    return undefined;
  }
  if (flags.dir !== undefined && flags.metadata !== undefined)
    throw new UsageError('use --dir or --metadata, not both');
  // `destroy cluster` with nothing else means the current folder, as it does to openshift-install.
  const dir = flags.dir ?? (hasClusterWord && !ids.length ? '.' : undefined);
  const path = flags.metadata ?? (dir === undefined ? undefined : join(dir, 'metadata.json'));
  if (path === undefined) return undefined;
  const metadataFile = resolvePath(path, context);
  const metadata = await readMetadata(metadataFile, context.providers, flags.provider);
  const [id = metadata.cluster] = ids;
  if (id !== metadata.cluster)
    throw new UsageError(`you named the cluster ${id}, but metadata.json is for ${metadata.cluster}`);
  return { metadata, metadataFile };
}
