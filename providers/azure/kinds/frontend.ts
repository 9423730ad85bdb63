import {
  CloudError,
  formatPruneTag,
  type FreshFacts,
  isRecord,
  type Operation,
  PRUNE_KEY,
  type RereadRequest,
  type Resource,
  type StepContext,
} from 'cloudreap/plugin';
import type { Arm } from '../client/arm.ts';
import { parseName } from '../client/ids.ts';
import { ArmOperation, isUnderWay, type Probe } from '../client/operation.ts';
import { type ArmRecord, getIds, getText, getValues } from '../client/records.ts';
import type { Frontend } from '../facts.ts';
import { findServiceIn } from '../marks/names.ts';
import { type AzureKind, type Data, POLLING, toAttachmentKey } from './shared/kind.ts';

const OTHER_RULES = ['outboundRules', 'inboundNatRules', 'inboundNatPools'];

/** A Service's front end on the load balancer that all of a cluster's Services share, with its rules and probes. */
export const frontend: AzureKind = {
  name: 'frontend',
  service: 'network',
  actions: ({ arm }) => ({
    ...POLLING,
    reread: (attachment, request) => reread(arm, attachment, request),
    remove: (attachment, context) => detach(arm, attachment, context),
  }),
};

const getLowerName = (part: unknown): string => (getText(part, 'name') ?? '').toLowerCase();
const findService = (part: unknown): string | undefined => findServiceIn(getLowerName(part));
const getNames = (part: unknown, ...paths: string[]): string[] =>
  getIds(part, ...paths).map((id) => parseName(id).toLowerCase());

function findRules(record: ArmRecord, name: string, list = 'loadBalancingRules'): unknown[] {
  return getValues(record, `properties.${list}`).filter((rule) =>
    getNames(rule, 'properties.frontendIPConfiguration', 'properties.frontendIPConfigurations').includes(name),
  );
}

/** Whether the load balancer has front ends, and all of them and all of its rules were created for Services. */
export function hasOnlyServiceFrontends(record: ArmRecord): boolean {
  const lists = ['frontendIPConfigurations', 'loadBalancingRules', ...OTHER_RULES];
  const parts = lists.flatMap((list) => getValues(record, `properties.${list}`));
  return parts.length > 0 && parts.every(findService);
}

export function readFrontends(record: ArmRecord): Frontend[] {
  const all = getValues(record, 'properties.frontendIPConfigurations');
  return all.filter(findService).map((one) => {
    const name = getLowerName(one);
    const services = [one, ...findRules(record, name)].map(findService);
    const isShared = services.includes(undefined) || OTHER_RULES.some((list) => findRules(record, name, list).length);
    const isOnly =
      all.length === 1 ? 'is the only front end of its load balancer, so Azure does not allow removing it' : undefined;
    return {
      name,
      services: [...new Set(services)].flatMap((service) => service ?? []),
      publicIp: getIds(one, 'properties.publicIPAddress')[0],
      privateAddress: getText(one, 'properties.privateIPAddress'),
      inUse: isShared ? 'has a rule that was not created for a Service' : isOnly,
    };
  });
}

/** Since the scan, a second Service may have started to share the front end's address, which adds a rule to it. */
async function reread(arm: Arm, { key, data }: Resource<Data>, { signal }: RereadRequest): Promise<FreshFacts<Data>[]> {
  const record = await arm.read(data.hostId ?? '', signal);
  const fresh = record && readFrontends(record).find(({ name }) => name === data.frontend?.name);
  if (!fresh) return [];
  const isSame = JSON.stringify(fresh).toLowerCase() === JSON.stringify(data.frontend).toLowerCase();
  return [{ key, claims: [], links: [], inherits: isSame ? undefined : [], data: { ...data, record } }];
}

/** Returns the load balancer's properties without this front end, its rules, and the probes that only they use. */
function removeFromProperties(record: ArmRecord, name: string): object {
  const rules = findRules(record, name);
  const loadBalancingRules = getValues(record, 'properties.loadBalancingRules').filter((rule) => !rules.includes(rule));
  const probesOfRemovedRules = rules.flatMap((rule) => getNames(rule, 'properties.probe'));
  const probesOfKeptRules = loadBalancingRules.flatMap((rule) => getNames(rule, 'properties.probe'));
  const isRemoved = (probe: unknown): boolean =>
    Boolean(findService(probe)) &&
    probesOfRemovedRules.includes(getLowerName(probe)) &&
    !probesOfKeptRules.includes(getLowerName(probe));
  return {
    ...(isRecord(record.properties) && record.properties),
    frontendIPConfigurations: getValues(record, 'properties.frontendIPConfigurations').filter(
      (one) => getLowerName(one) !== name,
    ),
    loadBalancingRules,
    probes: getValues(record, 'properties.probes').filter((probe) => !isRemoved(probe)),
  };
}

/**
 * Each write changes the load balancer's modification time, which makes its other front ends look new. So the prune tag
 * records the earlier time for as long as a front end that depends on it still has to be removed. The last write
 * removes the tag again.
 */
function computeTags(record: ArmRecord, { key, data }: Resource<Data>, context: StepContext): ArmRecord['tags'] {
  const { [PRUNE_KEY]: earlier, ...tags } = record.tags ?? {};
  const present = new Set(readFrontends(record).map(({ name }) => toAttachmentKey(frontend.name, record.id, name)));
  const isUnfinished = data.dating?.siblings.some(
    (other) => other !== key && present.has(other) && context.goes(other),
  );
  const value = isUnfinished && data.dating ? formatPruneTag(data.dating, Date.now()) : undefined;
  if (value !== undefined) return { ...tags, [PRUNE_KEY]: value };
  return earlier === undefined ? record.tags : tags;
}

/** The cloud provider writes to the same load balancer, so this write is conditional on the ETag that was just read. */
async function detach(arm: Arm, attachment: Resource<Data>, context: StepContext): Promise<Operation | 'gone'> {
  const { signal } = context;
  const { hostId = '', record } = attachment.data;
  const name = attachment.data.frontend?.name ?? '';
  const etag = getText(record, 'etag');
  if (!record || etag === undefined)
    throw new CloudError('fatal', 'its load balancer has no ETag, so cloudreap cannot update it safely');
  const call = await arm.call(hostId, signal);
  const reply = await arm.rest.send({
    ...call,
    method: 'PUT',
    body: { ...record, tags: computeTags(record, attachment, context), properties: removeFromProperties(record, name) },
    etag,
  });
  const probe: Probe = async (pollSignal) => {
    const now = await arm.read(hostId, pollSignal);
    if (getText(now, 'properties.provisioningState') === 'Updating') return 'pending';
    return now && readFrontends(now).some((one) => one.name === name) ? 'back' : 'gone';
  };
  return isUnderWay(reply) ? new ArmOperation(arm.rest, call.service, probe, reply) : 'gone';
}
