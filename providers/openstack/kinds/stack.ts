import {
  copyWith,
  type Link,
  type Operation,
  type Protection,
  quoteArgument,
  type Resource,
  resourceKey,
} from 'cloudreap/plugin';
import {
  type Contents,
  ContentsReader,
  findStack,
  locateStack,
  type Part,
  type Stack,
  STACKS,
} from '../client/heat.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts } from '../marks/facts.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { findPartKey, findScope, isSetting, PART_KINDS } from '../scan/stack-parts.ts';
import { idleIf, type OpenStackKind } from './shared/kind.ts';

type FullStack = Stack & Contents;

declare module '../client/records.ts' {
  interface Records {
    stack: FullStack;
  }
}

/**
 * Heat names a part `<stack>-<resource>-<12 characters of base 32>` unless its template gives a name. A word has no
 * digit, and the end of a UUID has no letter after f. See `physical_resource_name` in
 * https://github.com/openstack/heat/blob/master/heat/engine/resource.py
 */
const GENERATED_NAME = /.-.+-(?=[a-z]*[2-7])(?=[a-f2-7]*[g-z])[a-z2-7]{12}$/;
const UNLISTED_STACK: Protection = {
  reason: 'has a name that Heat generated, so it may be part of a stack, and this login cannot list stacks',
  remedy: 'use a login that may list stacks, or use --skip orchestration to delete it directly',
};

const readers = new WeakMap<Cloud, ContentsReader>();

/** A top-level Heat stack. The parts of its nested stacks count as its own. */
export const stack: OpenStackKind = {
  name: 'stack',
  service: 'orchestration',
  lists: { stack: list },
  ifRefused:
    "a cluster's stack may be left behind, and its parts deleted directly. Use --skip orchestration to accept that",
  reusesListing: 'if-empty',
  describe: (listings) => listings.all('stack').map((record) => describe(listings, record)),
  amend,
  actions: (api) => ({
    unguarded: true,
    pollMs: 2000,
    async remove({ id, name }, { signal }): Promise<'gone' | Operation> {
      // A second delete would make Heat cancel the first one and start again.
      const isDeleting = (await findStack(api, id, signal))?.stack_status === 'DELETE_IN_PROGRESS';
      if (!isDeleting && !(await api.delete({ path: locateStack({ stack_name: name, id }) }, signal))) return 'gone';
      return { poll: async (later) => readProgress(await findStack(api, id, later)) };
    },
  }),
};

function readProgress(fresh: Stack | undefined): Awaited<ReturnType<Operation['poll']>> {
  if (!fresh || fresh.stack_status === 'DELETE_COMPLETE') return 'gone';
  if (fresh.stack_status !== 'DELETE_FAILED') return 'pending';
  return { failed: `Heat could not delete it: ${fresh.stack_status_reason?.slice(0, 300)}` };
}

async function list({ api, cloud, signal, isPurge, reportIncomplete, reportRefusal }: Scan): Promise<FullStack[]> {
  const defaultProject = cloud.lister.isAdminInOtherProject ? undefined : cloud.projectId;
  const stacks = (await cloud.lister.listIncludingOwn<Stack>(api, STACKS, signal)).filter(
    ({ project = defaultProject, stack_status: status }) => project === cloud.projectId && status !== 'DELETE_COMPLETE',
  );
  const reader = readers.get(cloud) ?? new ContentsReader(api);
  readers.set(cloud, reader);
  const roots = await reader.read(stacks, signal);
  // Any resource that a purge would delete may be one of those parts.
  const report = isPurge ? reportIncomplete : reportRefusal;
  for (const { stack_name: name, unreadable } of roots) {
    if (unreadable) report(`the parts of the stack ${name} cannot be read (${unreadable})`);
  }
  return roots;
}

/** Lists the parts that Heat may delete with the stack. */
function listDoomed({ parts }: FullStack): Part[] {
  return parts.filter((part) => (part.fate === 'deleted' || part.fate === 'unknown') && !isSetting(part));
}

function describe(listings: Listings, record: FullStack): Resource {
  const { stack_name: name, stack_status: status, creation_time: created_at, updated_time: updated_at } = record;
  const doomed = listDoomed(record);
  const from = doomed.flatMap((part) => findPartKey(listings, part) ?? []);
  const protection = findUncheckedPart(listings, record);
  return copyWith(readCommonFacts('stack', { ...record, name, status, created_at, updated_at }), {
    claims: readClaims('stack', record),
    inherits: [
      { from, evidence: 'it has no parts other than' },
      { from, evidence: 'it contains', anyMarked: true, onlySuspects: true },
    ],
    // A part must not be deleted behind Heat's back, so a stack that stays blocks all of its parts.
    links: from.map((to): Link => ({ relation: 'keeps', to, blocksPrune: true })),
    needs: [...new Set(doomed.flatMap((part) => findScope(part) ?? []))],
    protection,
    idleUnlessUsed: idleIf(from.length && !protection, 'none of its parts is in use', from),
    data: undefined,
  });
}

/** A part that cloudreap cannot see may hold data, have a keep tag or be in use, so a person has to decide about it. */
function findUncheckedPart(listings: Listings, record: FullStack): Protection | undefined {
  const remedy = `check it, and delete it with \`openstack stack delete ${quoteArgument(record.id)}\``;
  if (record.unreadable) return { reason: 'has parts that cannot be read', remedy };
  for (const part of listDoomed(record)) {
    const scope = findScope(part);
    const contains = `contains ${part.name} (${part.type})`;
    if (part.fate === 'unknown') return { reason: `${contains}, whose deletion policy is computed`, remedy };
    if (!scope || !listings.has(scope)) return { reason: `${contains}, which cloudreap cannot check`, remedy };
  }
  return undefined;
}

function amend(listings: Listings, resources: readonly Resource[]): void {
  const byKey = new Map(listings.all('stack').length ? resources.map((one) => [one.key, one]) : []);
  const stackKeys = new Map<string | undefined, string>();
  for (const record of listings.all('stack')) {
    const stackKey = resourceKey('stack', record.id);
    for (const part of record.parts) {
      const resource = byKey.get(findPartKey(listings, part) ?? '');
      if (!resource || part.fate === 'external') continue;
      if (part.fate === 'retained') {
        retain(resource, stackKey, record);
      } else {
        joinStack(resource, stackKey);
        stackKeys.set(resource.key, stackKey);
      }
    }
  }
  for (const resource of resources) {
    if (stackKeys.has(resource.host)) loosenAttachment(resource);
    if (!PART_KINDS.has(resource.kind)) continue;
    resource.needs = [...(resource.needs ?? []), 'stack'];
    if (listings.refused.has('stack') && !stackKeys.has(resource.key) && GENERATED_NAME.test(resource.name))
      resource.protection ??= UNLISTED_STACK;
  }
}

function joinStack(resource: Resource, stackKey: string): void {
  resource.container = stackKey;
  // `anyMarked` limits this rule to a stack with evidence of its own, since any other inherits from its parts.
  resource.inherits = [...(resource.inherits ?? []), { from: [stackKey], evidence: 'part of', anyMarked: true }];
  // A port normally precedes its gateway. But Heat cannot delete a router or subnet that still has an interface, so an
  // interface that was added outside the stack has to go first.
  const isGateway = ({ relation, to }: Link): boolean => relation === 'precedes' && to.startsWith('router-interface/');
  // The stack comes first, so that a subnet is deleted through its stack and not through a network outside it.
  resource.links = [{ relation: 'dies-with', to: stackKey }, ...resource.links.filter((link) => !isGateway(link))];
}

/** Only the stack records the policy. If the cluster owns the part, the stack stays, or a later run would delete it. */
function retain(resource: Resource, stackKey: string, { stack_name: name }: FullStack): void {
  resource.keepMark ??= `the deletion policy Retain in the stack ${name}`;
  resource.links = [...resource.links, { relation: 'keeps', to: stackKey, sameCluster: true }];
}

/**
 * A stack is one step, so an attachment between its parts and an outside resource can cause a cycle. The attachment may
 * then be removed by itself.
 */
function loosenAttachment(attachment: Resource): void {
  if (attachment.container) return;
  attachment.links = attachment.links.map((link) =>
    link.relation === 'dies-with' ? { ...link, optional: true } : link,
  );
}
