// The record of a running cluster. It is stored in an annotation of the infrastructure cluster, because `clusterctl
// move` copies annotations, and because the cluster's own API is gone by the time that the record is needed.
import { gunzipSync, gzipSync } from 'node:zlib';
import { z } from 'zod';
import type { Referrer } from '../core/ask/answer.ts';
import { formatIsoTime } from '../core/time.ts';
import { parseJson } from '../plugin/index.ts';
import { RECORD } from './names.ts';
import { formatPath, type WholeSubject } from './objects.ts';

/** Kubernetes allows 256 KiB for all of an object's annotations. */
export const MAX_RECORD_LENGTH = 160 * 1024;
/** Whoever can edit the object can write the annotation, so it must not be able to expand without limit. */
const MAX_JSON_BYTES = 4 * 2 ** 20;
/** How often an unchanged record is written again. Each write also makes the infrastructure provider reconcile. */
const STAMP_INTERVAL_MS = 15 * 60_000;

const texts = z.array(z.string());
const recordSchema = z.object({
  version: z.literal(1),
  /** The Cluster's namespace and name. A copy of the object under another name must not inherit the record. */
  cluster: z.string(),
  /** The uid of the cluster's kube-system namespace. */
  uid: z.string().optional(),
  /** Whether the cluster has listed all of these objects at least once. */
  isComplete: z.boolean(),
  /** When it last did so, to within `STAMP_INTERVAL_MS`. A record that allows no data to be deleted needs no time. */
  readAt: z.string().optional(),
  referrers: z.array(
    z.object({
      type: z.enum(['volume', 'snapshot', 'backup', 'service']),
      object: z.string(),
      ids: texts,
      words: texts,
      retains: z.boolean(),
      isProvisioned: z.boolean().optional(),
    }),
  ),
  /** The provider ids of its Nodes. */
  nodes: texts,
  /** What the latest scan of the cloud showed. */
  cloud: z
    .object({
      /** A digest of all that made the scan necessary. Another scan is made only when that changes. */
      basis: z.string(),
      place: z.object({ id: z.string(), label: z.string() }),
      serviceNames: texts,
      volumeNames: texts,
    })
    .optional(),
  protections: z
    .array(
      z.object({
        type: z.enum(['whole-cluster', 'keep', 'extension', 'expiry']),
        until: z.string().optional(),
        seenAt: z.string().optional(),
        resources: texts,
        unkept: texts.optional(),
      }),
    )
    .optional(),
});

export type ClusterRecord = z.output<typeof recordSchema>;

/**
 * Returns the cluster's record, which is empty if it has none of its own. It throws if the annotation cannot be read,
 * since it may be a later release's and may say what to retain.
 */
export function readRecord({ infra, cluster }: WholeSubject): ClusterRecord {
  const empty = { version: 1 as const, cluster: formatPath(cluster), isComplete: false, referrers: [], nodes: [] };
  const text = infra.metadata.annotations[RECORD];
  if (text === undefined) return empty;
  const { data } = recordSchema.safeParse(unpack(text));
  if (!data)
    throw new Error(
      `the annotation ${RECORD} is damaged, or was written by a later release. Upgrade cloudreap, or remove the annotation`,
    );
  return data.cluster === empty.cluster ? data : empty;
}

/** Notes that the cluster has just listed all of its objects. */
export function stampRecord(record: ClusterRecord, now: number): ClusterRecord {
  const deletesData = record.referrers.some(({ type, retains }) => type !== 'service' && !retains);
  const isRecent = now - Date.parse(record.readAt ?? '') < STAMP_INTERVAL_MS;
  return deletesData && !isRecent ? { ...record, readAt: formatIsoTime(now) } : record;
}

/** Whether the cluster was still being read at that time. One read may have been missed. */
export function isCurrentAt({ readAt = '' }: ClusterRecord, time: number, recordIntervalMs: number): boolean {
  return time - Date.parse(readAt) <= STAMP_INTERVAL_MS + 2 * recordIntervalMs;
}

function unpack(text: string): unknown {
  try {
    return parseJson(gunzipSync(Buffer.from(text, 'base64'), { maxOutputLength: MAX_JSON_BYTES }).toString());
  } catch {
    return undefined;
  }
}

/** Parsing puts the keys in one order, so that equal records give equal text. */
function pack(record: ClusterRecord): string | undefined {
  const json = Buffer.from(JSON.stringify(recordSchema.parse(record)));
  const text = json.length > MAX_JSON_BYTES ? undefined : gzipSync(json).toString('base64');
  return text !== undefined && text.length <= MAX_RECORD_LENGTH ? text : undefined;
}

/**
 * Returns the annotation's text, and how many objects did not fit. The objects that allow a deletion are left out
 * first, so a smaller record keeps more.
 */
export function encodeRecord(record: ClusterRecord): { text: string; omitted: number } {
  const rank = ({ retains, type }: Referrer): number => 2 * Number(!retains) + Number(type !== 'service');
  const referrers = record.referrers.toSorted((a, b) => rank(a) - rank(b) || (a.object < b.object ? -1 : 1));
  for (let count = referrers.length; ; count = Math.floor(count * 0.9)) {
    const text = pack({ ...record, referrers: referrers.slice(0, count) });
    if (text !== undefined) return { text, omitted: referrers.length - count };
    if (!count) throw new Error(`the cluster has too many Nodes for the annotation ${RECORD}`);
  }
}
