// What a sweep's `purge` block asks for, and how its resources appear in the sweep's report and state.
import { EXPIRES_KEY, NOT_BEFORE_KEY, type Resource } from '../../plugin/index.ts';
import { digest } from '../digest.ts';
import { listLabelValues } from '../keep.ts';
import type { ResourceReport } from '../reports/fields.ts';
import { pluralize } from '../words.ts';
import type { DUE_STATES } from './states.ts';

export interface PurgeRules {
  /** Patterns for the names or ids of the projects or subscriptions to purge. */
  projects?: readonly string[];
  /** The resource groups or the VM folder, in a cloud where a purge needs them. */
  within?: readonly string[];
  /** If this is absent, only an expiry tag makes a resource due. */
  olderThanMs?: number;
  kinds?: readonly string[];
  excludeKinds?: readonly string[];
  data: boolean;
}

/** A resource that no cluster owns, and that is due under a sweep's `purge` block. */
export interface SweptResource
  extends Pick<ResourceReport, 'key' | 'kind' | 'id' | 'name' | 'evidence' | 'reason' | 'holdsData'> {
  target: string;
  state: (typeof DUE_STATES)[number];
  /** The earliest time at which a pass may delete it. */
  destroyAfter?: string;
}

/**
 * Returns the id under which a resource's deletion notice is stored. A resource that was created again under its name,
 * or whose deletion was postponed in the meantime, gets a new notice.
 */
export function getNoticeId({ key, createdAt, labels }: Resource): string {
  const times = [EXPIRES_KEY, NOT_BEFORE_KEY].flatMap((name) => listLabelValues(labels, name));
  return `${digest(key)}-${digest([createdAt, ...times].join(' '))}`;
}

/** Returns a check for whether any of these notices was given for a resource's key. */
export function indexNotices(noticeIds: Iterable<string>): (resource: Resource) => boolean {
  const keys = new Set([...noticeIds].map((id) => id.split('-')[0]));
  return ({ key }) => keys.has(digest(key));
}

export function checkPurgeLimit(count: number, { resources }: { resources: number }): string | undefined {
  if (count <= resources) return undefined;
  return `the sweep would delete ${pluralize(count, 'resource')}, but limits.resources is ${resources}`;
}
