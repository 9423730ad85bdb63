// This file reads a project's Heat stacks, each with all the parts of its nested stacks.
import { hasStatus, groupBy, isLasting, isRecord, messageOf } from 'cloudreap/plugin';
import { type Api, path } from './api.ts';
import { listByMarker, parseIdFromRef } from './paging.ts';
import type { BaseRecord } from './records.ts';

export interface Stack extends BaseRecord {
  stack_name: string;
  stack_status?: string;
  stack_status_reason?: string | null;
  creation_time?: string | null;
  updated_time?: string | null;
  /** The id of the stack that this one is nested in. */
  parent?: string | null;
  /** Only an admin's listing has this field. */
  project?: string;
}

/** What Heat does with a part when its stack is deleted. It is `unknown` if the template computes the policy. */
export type Fate = 'deleted' | 'retained' | 'external' | 'unknown';

export interface Part {
  /** The part's name in its template. */
  name: string;
  type: string;
  physicalId: string;
  fate: Fate;
}

/** A stack's parts, or the reason why they cannot be read. */
export type Contents = { parts: Part[]; unreadable?: string };

interface StackResource {
  resource_name: string;
  resource_type: string;
  resource_status?: string;
  physical_resource_id?: string | null;
  links?: { rel: string; href: string }[];
}

export const STACKS = { path: '/stacks', key: 'stacks', query: { show_hidden: 'true', show_nested: 'true' } };

/** Heat lowers this to its own limit. */
const NESTED_DEPTH = 100;
/** Heat writes the templates of these groups itself, and puts no deletion policy in them. */
const GROUP_TYPE = /^OS::Heat::(ResourceGroup|ResourceChain|AutoScalingGroup|InstanceGroup)$/;

export function locateStack({ stack_name: name, id }: Pick<Stack, 'stack_name' | 'id'>): string {
  return path`/stacks/${name}/${id}`;
}

/** A listing is far cheaper for Heat than showing a stack, which loads its whole template. */
export async function findStack(api: Api, id: string, signal: AbortSignal): Promise<Stack | undefined> {
  const stacks = await listByMarker<Stack>(api, { ...STACKS, query: { show_hidden: 'true', id } }, signal);
  return stacks.find((stack) => stack.id === id);
}

/** Reads the contents of stacks. A run scans several times, so a stack is read again only if it has changed. */
export class ContentsReader {
  readonly #api: Api;
  #known = new Map<string, Contents>();

  constructor(api: Api) {
    this.#api = api;
  }

  /** Takes all of a project's stacks, nested ones included, and returns the top-level ones with their contents. */
  async read(stacks: readonly Stack[], signal: AbortSignal): Promise<(Stack & Contents)[]> {
    const children = groupBy(stacks, ({ parent }) => parent ?? '');
    const known = new Map<string, Contents>();
    const readRoot = async (root: Stack): Promise<Stack & Contents> => {
      const tree = [root];
      for (const { id } of tree) tree.push(...(children.get(id) ?? []));
      const version = JSON.stringify(
        tree.map(({ id, stack_status, updated_time }) => [id, stack_status, updated_time]),
      );
      const contents = this.#known.get(version) ?? (await this.#readContents(root, tree, signal));
      if (!tree.some(({ stack_status }) => stack_status?.endsWith('_IN_PROGRESS'))) known.set(version, contents);
      return { ...root, ...contents };
    };
    const roots = await Promise.all((children.get('') ?? []).map(readRoot));
    this.#known = known;
    return roots;
  }

  /** A stack whose template Heat can no longer load must not stop every teardown in its project. */
  async #readContents(root: Stack, tree: readonly Stack[], signal: AbortSignal): Promise<Contents> {
    try {
      return { parts: await this.#readParts(root, tree, signal) };
    } catch (error) {
      if (!isLasting(error) || hasStatus(error, 401, 403)) throw error;
      return { parts: [], unreadable: messageOf(error) };
    }
  }

  async #readParts(root: Stack, tree: readonly Stack[], signal: AbortSignal): Promise<Part[]> {
    const call = { path: `${locateStack(root)}/resources`, query: { nested_depth: NESTED_DEPTH } };
    const resources = await this.#api.readList<StackResource>(call, 'resources', signal);
    const byStack = groupBy(resources, (resource) => findLink(resource, 'stack')?.id ?? root.id);
    // The members of a group have the same template, so a stack of many servers costs no more requests than one of few.
    const templates = new Map<string, Promise<Record<string, unknown>>>();
    const visit = async (stack: StackRef, type: string, inherited: Fate): Promise<Part[]> => {
      const existing = (byStack.get(stack.id) ?? []).filter(exists);
      if (existing.length && !templates.has(type) && !GROUP_TYPE.test(type))
        templates.set(type, this.#readDefinitions(stack, signal));
      const definitions = await templates.get(type);
      const parts = existing.map(async (resource): Promise<Part[]> => {
        const { resource_name: name, resource_type: ownType, physical_resource_id: physicalId } = resource;
        const fate = inherited === 'deleted' ? readFate(definitions?.[name]) : inherited;
        const nested = findLink(resource, 'nested') ?? tree.find(({ id }) => id === physicalId);
        return nested ? visit(nested, ownType, fate) : [{ name, type: ownType, physicalId: physicalId ?? '', fate }];
      });
      return (await Promise.all(parts)).flat();
    };
    return visit(root, '', 'deleted');
  }

  /** Only the template shows a part's deletion policy. */
  async #readDefinitions(stack: StackRef, signal: AbortSignal): Promise<Record<string, unknown>> {
    const { json } = await this.#api.call({ path: `${locateStack(stack)}/template`, expect: isRecord }, signal);
    const { resources, Resources: inCloudFormation } = json as Record<string, unknown>;
    return [resources, inCloudFormation].find(isRecord) ?? {};
  }
}

type StackRef = Pick<Stack, 'stack_name' | 'id'>;

function exists({ physical_resource_id: id, resource_status: status }: StackResource): boolean {
  return Boolean(id) && status !== 'DELETE_COMPLETE';
}

/** The link ends in `<name>/<id>`. */
function findLink({ links = [] }: StackResource, rel: 'stack' | 'nested'): StackRef | undefined {
  const href = links.find((link) => link.rel === rel)?.href;
  return href ? { stack_name: decodeURIComponent(href.split('/').at(-2) ?? ''), id: parseIdFromRef(href) } : undefined;
}

/** See `deletion_policies` in https://github.com/openstack/heat/blob/master/heat/engine/hot/template.py */
function readFate(definition: unknown): Fate {
  if (!isRecord(definition)) return 'deleted';
  if (definition.external_id) return 'external';
  const policy = definition.deletion_policy ?? definition.DeletionPolicy ?? 'delete';
  if (typeof policy !== 'string') return 'unknown';
  return policy.toLowerCase() === 'retain' ? 'retained' : 'deleted';
}
