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
import { nameOf } from '../client/ids.ts';
import { ArmOperation, isUnderWay, type Probe } from '../client/operation.ts';
import { type ArmRecord, idsAt, listAt, textAt } from '../client/records.ts';
import type { Frontend } from '../facts.ts';
import { findServiceIn } from '../marks/names.ts';
import { type AzureKind, type Data, PATIENCE, tieKey } from './shared/kind.ts';

const OTHER_RULES = ['outboundRules', 'inboundNatRules', 'inboundNatPools'];

/** A Service's front end on the load balancer that all of a cluster's Services share, with its rules and probes. */
export const frontend: AzureKind = {
  name: 'frontend',
  service: 'network',
  actions: ({ arm }) => ({
    ...PATIENCE,
    reread: (tie, request) => reread(arm, tie, request),
    remove: (tie, context) => detach(arm, tie, context),
  }),
};

const lowerName = (part: unknown): string => (textAt(part, 'name') ?? '').toLowerCase();
const serviceIn = (part: unknown): string | undefined => findServiceIn(lowerName(part));
const namesAt = (parts: unknown, ...paths: string[]): string[] =>
  [parts].flat().flatMap((part) => idsAt(part, ...paths).map((id) => nameOf(id).toLowerCase()));

function rulesOn(record: ArmRecord, name: string, list = 'loadBalancingRules'): unknown[] {
  return listAt(record, `properties.${list}`).filter((rule) =>
    namesAt(rule, 'properties.frontendIPConfiguration', 'properties.frontendIPConfigurations').includes(name),
  );
}

export function frontendsOf(record: ArmRecord): Frontend[] {
  const all = listAt(record, 'properties.frontendIPConfigurations');
  return all.filter(serviceIn).map((one) => {
    const name = lowerName(one);
    const services = [one, ...rulesOn(record, name)].map(serviceIn);
    const isShared = services.includes(undefined) || OTHER_RULES.some((list) => rulesOn(record, name, list).length);
    const isOnly =
      all.length === 1 ? "is its load balancer's only front end, which Azure does not take off" : undefined;
    return {
      name,
      services: [...new Set(services)].flatMap((service) => service ?? []),
      publicIp: idsAt(one, 'properties.publicIPAddress')[0],
      privateAddress: textAt(one, 'properties.privateIPAddress'),
      inUse: isShared ? 'has a rule that no Service made' : isOnly,
    };
  });
}

/** A second Service can come to share it by its address, and then adds a rule. */
async function reread(arm: Arm, { key, data }: Resource<Data>, { signal }: RereadRequest): Promise<FreshFacts<Data>[]> {
  const record = await arm.read(data.hostId ?? '', signal);
  const fresh = record && frontendsOf(record).find(({ name }) => name === data.frontend?.name);
  if (!fresh) return [];
  const isSame = JSON.stringify(fresh).toLowerCase() === JSON.stringify(data.frontend).toLowerCase();
  return [{ key, claims: [], links: [], inherits: isSame ? undefined : [], data: { ...data, record } }];
}

function without(record: ArmRecord, name: string): object {
  const rules = rulesOn(record, name);
  const loadBalancingRules = listAt(record, 'properties.loadBalancingRules').filter((rule) => !rules.includes(rule));
  const [ofGoing, ofStaying] = [rules, loadBalancingRules].map((list) => namesAt(list, 'properties.probe'));
  const goes = (probe: unknown): boolean =>
    !!serviceIn(probe) && !!ofGoing?.includes(lowerName(probe)) && !ofStaying?.includes(lowerName(probe));
  return {
    ...(isRecord(record.properties) && record.properties),
    frontendIPConfigurations: listAt(record, 'properties.frontendIPConfigurations').filter(
      (one) => lowerName(one) !== name,
    ),
    loadBalancingRules,
    probes: listAt(record, 'properties.probes').filter((probe) => !goes(probe)),
  };
}

/**
 * Each write makes the other front ends look new. So the load balancer has the prune's tag for as long as one that is
 * dated by it is still to be removed, and the last write takes the tag off again.
 */
function tagsAfter(record: ArmRecord, { key, data }: Resource<Data>, context: StepContext): ArmRecord['tags'] {
  const { [PRUNE_KEY]: earlier, ...tags } = record.tags ?? {};
  const present = new Set(frontendsOf(record).map(({ name }) => tieKey(frontend.name, record.id, name)));
  const isUnfinished = data.dating?.siblings.some(
    (other) => other !== key && present.has(other) && context.goes(other),
  );
  const value = isUnfinished && data.dating ? formatPruneTag(data.dating, Date.now()) : undefined;
  if (value !== undefined) return { ...tags, [PRUNE_KEY]: value };
  return earlier === undefined ? record.tags : tags;
}

/** The cloud provider writes the same load balancer, so the write is made only on the ETag that was just read. */
async function detach(arm: Arm, tie: Resource<Data>, context: StepContext): Promise<Operation | 'gone'> {
  const { signal } = context;
  const { hostId = '', record, frontend: { name = '' } = {} } = tie.data;
  const etag = textAt(record, 'etag');
  if (!record || etag === undefined) throw new CloudError('fatal', 'its load balancer has no ETag to guard the write');
  const call = await arm.call(hostId, signal);
  const reply = await arm.rest.send({
    ...call,
    method: 'PUT',
    body: { ...record, tags: tagsAfter(record, tie, context), properties: without(record, name) },
    etag,
  });
  const probe: Probe = async (later) => {
    const now = await arm.read(hostId, later);
    if (textAt(now, 'properties.provisioningState') === 'Updating') return 'pending';
    return now && frontendsOf(now).some((one) => one.name === name) ? 'back' : 'gone';
  };
  return isUnderWay(reply) ? new ArmOperation(arm.rest, call.service, probe, reply) : 'gone';
}
