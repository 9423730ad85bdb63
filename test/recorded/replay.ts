// Builds again, without the controllers, what they made: it sends their recorded writes with the new project's ids.
import PQueue from 'p-queue';
import type { Backend } from '../providers/openstack/support/backend.ts';
import { inventory, type Item, type Kind, list } from '../providers/openstack/support/inventory.ts';
import { type Session, until } from '../providers/openstack/support/session.ts';
import { adaptToOvn, dropNeedless } from './adapt.ts';
import { findPredecessors } from './order.ts';
import { IdMap, recording, type Write } from './recording.ts';

const REQUESTS_AT_ONCE = 4;
const MAX_WAIT_SECONDS = 180;
/** A controller waits until the cloud is ready for its request. The replay sends it again instead. */
const NOT_READY = [400, 404, 409];
const SLOW_KINDS: Kind[] = ['server', 'volume', 'share', 'loadBalancer'];

export async function replay({ member, admin, fixtures }: Backend): Promise<IdMap> {
  const operator = await admin();
  // No host has room for this flavor, so the machines that use it fail to boot.
  const huge = {
    name: `huge-${member.projectId}`,
    ram: 99_999_999,
    vcpus: 9999,
    disk: 1,
    'os-flavor-access:is_public': false,
  };
  const { flavor } = await operator.call('compute', 'POST', '/flavors', { flavor: huge });
  try {
    await operator.call('compute', 'POST', `/flavors/${flavor.id}/action`, {
      addTenantAccess: { tenant: member.projectId },
    });
    const [defaultGroup] = await list(member, 'securityGroup');
    const ids = new IdMap();
    ids.learn(recording.lab, {
      ...fixtures,
      project: member.projectId,
      hugeFlavor: flavor.id,
      defaultGroup: defaultGroup.id,
    });
    await sendAll(member, ids);
    await until('the cloud to settle', async () => {
      const items = await Promise.all(SLOW_KINDS.map((kind) => list(member, kind)));
      return !items.flat().some(isBusy);
    });
    return ids;
  } finally {
    await operator.call('compute', 'DELETE', `/flavors/${flavor.id}`);
  }
}

function isBusy(item: Item) {
  const status = item.provisioning_status ?? item.status;
  return item['OS-EXT-STS:task_state'] || /^(BUILD|PENDING_|creating|downloading|deleting|attaching)/.test(status);
}

async function sendAll(member: Session, ids: IdMap) {
  const queue = new PQueue({ concurrency: REQUESTS_AT_ONCE });
  const sent = new Map<Write, Promise<void>>();
  for (const [write, predecessors] of findPredecessors(dropNeedless(recording.writes).map(adaptToOvn))) {
    const ready = Promise.all(predecessors.map(async (one) => sent.get(one)));
    sent.set(
      write,
      ready.then(() => send(member, ids, queue, write)),
    );
  }
  // Nothing may still be under way when the project is emptied.
  await Promise.allSettled(sent.values());
  await Promise.all(sent.values());
}

async function send(member: Session, ids: IdMap, queue: PQueue, write: Write) {
  const { service, method } = write;
  const path = ids.translate(write.path);
  // Nova accepts the deletion of a server that is still building, and then leaves other things behind.
  if (service === 'compute' && method === 'DELETE')
    await until('the server to boot', async () => !isBusy((await member.call(service, 'GET', path)).server));
  let reply: Awaited<ReturnType<Session['attempt']>>;
  const attempt = async () => {
    const request = () => member.attempt(service, method, path, ids.translate(write.body), listHeaders(write));
    reply = await queue.add(request, { priority: -write.seq });
    return !NOT_READY.includes(reply.status);
  };
  const describeFailure = () => `write ${write.seq}, ${method} ${path}: HTTP ${reply?.status} ${reply?.text}`;
  await until('the cloud to accept a write', attempt, MAX_WAIT_SECONDS).catch((cause) => {
    throw new Error(describeFailure(), { cause });
  });
  if (reply.status >= 300) throw new Error(describeFailure());
  ids.learn(write.made, reply.json);
}

function listHeaders({ service, version, body }: Write): Record<string, string> {
  const number = version?.split(' ').at(-1);
  if (service === 'compute') return { 'openstack-api-version': `compute ${number ?? '2.1'}` };
  if (service === 'volume') return { 'openstack-api-version': `volume ${number ?? '3.0'}` };
  if (service === 'share') return { 'x-openstack-manila-api-version': number };
  return typeof body === 'string' ? { 'content-type': 'application/octet-stream' } : {};
}

/** What cloudreap goes by, as one line of text. */
function summarize(item: Item) {
  const { kind, name, description, tags, metadata, device_owner, device_id, port_id, routes, security_groups } = item;
  return JSON.stringify({
    kind,
    name,
    description,
    tags: tags?.toSorted(),
    metadata: Object.entries(metadata ?? {})
      .map((entry) => entry.join('='))
      .sort(),
    device_owner,
    device_id,
    port_id,
    routes: routes?.length,
    groups: kind === 'port' && device_owner.startsWith('compute:') ? security_groups.toSorted() : undefined,
    status: kind === 'server' || kind === 'volume' ? item.status : undefined,
  });
}

export async function compareWithRecording(member: Session, ids: IdMap) {
  // OVN adds a port to every network, and the recording was made without OVN.
  const items = [...(await inventory(member)).values()].filter((item) => item.device_owner !== 'network:distributed');
  // The nodes' ports were recorded before the Ingresses' groups were put on them.
  const later = new Set(items.flatMap(({ id, name }) => (name?.startsWith('kube_ingress_') ? id : [])));
  for (const item of items)
    if (item.kind === 'port') item.security_groups = item.security_groups.filter((id) => !later.has(id));
  return { replayed: items.map(summarize).sort(), recorded: ids.translate(recording.resources).map(summarize).sort() };
}
