// Creates and deletes stacks. A template must list each resource after those that it refers to.
import { Refusal } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { Stack, StackPart } from '../model.ts';
import { OPAQUE_TYPE, type Properties, RESOURCE_TYPES } from './resources.ts';

const POLL_MS = 500;

interface Definition {
  type: string;
  properties?: Properties;
  deletion_policy?: unknown;
  external_id?: string;
}

export interface StackInput {
  stack_name: string;
  template: { resources?: Record<string, Definition> };
  /** The templates of nested stacks, as JSON, by the name that a resource gives as its type. */
  files?: Record<string, string>;
  parameters?: Properties;
  /** Joined by commas. */
  tags?: string;
}

/** Resolves `get_resource` and `get_param`. */
function resolve(value: unknown, stack: Stack, parameters: Properties): unknown {
  if (Array.isArray(value)) return value.map((item) => resolve(item, stack, parameters));
  if (typeof value !== 'object' || value === null) return value;
  if ('get_resource' in value) return stack.parts.find(({ name }) => name === value.get_resource)?.physicalId;
  if ('get_param' in value) return parameters[String(value.get_param)];
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item, stack, parameters)]));
}

/** Returns the template of the nested stack that a resource stands for, if it is one. */
function findNestedTemplate(
  type: string,
  properties: Properties,
  { files }: StackInput,
): StackInput['template'] | undefined {
  if (type !== 'OS::Heat::ResourceGroup') return files?.[type] && JSON.parse(files[type]);
  const members = Array.from({ length: Number(properties.count) }, (_, index) => [index, properties.resource_def]);
  return { resources: Object.fromEntries(members) };
}

export function createStack(cloud: Cloud, project: string, input: StackInput, parent: string | null = null): Stack {
  const { stack_name: name, template, parameters = {} } = input;
  const stack = cloud.tables.stack.add({
    ...cloud.row(project, { name }),
    tags: input.tags?.split(',') ?? [],
    status: 'CREATE_IN_PROGRESS',
    status_reason: '',
    parent,
    template,
    parts: [],
  });
  for (const [partName, definition] of Object.entries(template.resources ?? {})) {
    const { type, external_id: external } = definition;
    const properties = resolve(definition.properties ?? {}, stack, parameters) as Properties;
    const generatedName = `${name}-${partName}-x7qkzmt4wbn${'abcdefgh'[cloud.count('stack-part') % 8]}`;
    const nested = findNestedTemplate(type, properties, input);
    const create = (): string =>
      nested
        ? createStack(
            cloud,
            project,
            { ...input, stack_name: generatedName, template: nested, parameters: properties },
            stack.id,
          ).id
        : (RESOURCE_TYPES[type] ?? OPAQUE_TYPE).create(cloud, project, { name: generatedName, ...properties });
    const stays = Boolean(external) || /^retain$/i.test(String(resolve(definition.deletion_policy, stack, parameters)));
    stack.parts.push({ name: partName, type, physicalId: external ?? create(), stays });
  }
  return cloud.build(stack, 'CREATE_COMPLETE');
}

/** Deletes the parts, the newest first, as far as it can without waiting. It returns whether the stack has gone. */
function advanceDeletion(cloud: Cloud, stack: Stack): boolean {
  const removePart = ({ type, physicalId: id }: StackPart): boolean => {
    const nested = cloud.tables.stack.get(id);
    return nested ? advanceDeletion(cloud, nested) : (RESOURCE_TYPES[type] ?? OPAQUE_TYPE).remove(cloud, id);
  };
  for (const part of stack.parts.toReversed()) {
    part.isDeleted ||= part.stays || removePart(part);
    if (!part.isDeleted) return false;
  }
  cloud.tables.stack.delete(stack);
  return true;
}

export function deleteStack(cloud: Cloud, stack: Stack): void {
  stack.status = 'DELETE_IN_PROGRESS';
  const work = (): void => {
    try {
      if (cloud.stuck.get(stack.id) === 'fails') throw new Refusal(500, 'the trust could not be deleted');
      if (!cloud.stuck.has(stack.id) && !advanceDeletion(cloud, stack)) cloud.later(POLL_MS, work);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      Object.assign(stack, { status: 'DELETE_FAILED', status_reason: `Resource DELETE failed: ${error.message}` });
    }
  };
  cloud.later(POLL_MS, work);
}
