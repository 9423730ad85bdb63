// Which recorded writes have to wait for which. The others are sent side by side, which makes the replay much shorter.
import { listIds, type Write } from './recording.ts';

/** A request that uses one of these changes it too, as a new server binds its port. */
const CHANGED_BY_USE = /^\/(ports|volumes|lbaas\/)/;

/** A resource, with all that one request made along with it. A load balancer's listeners and pools count as part of it. */
interface Subject {
  creation: Write;
  lastChange: Write;
  usesSince: Write[];
}

export function findPredecessors(writes: readonly Write[]): Map<Write, Write[]> {
  const subjects = new Map<string, Subject>();
  const predecessors = new Map<Write, Write[]>();
  for (const write of writes) {
    const mentioned = listIds([write.path, write.body]).filter((id) => subjects.has(id));
    const used = new Set(mentioned.map((id) => subjects.get(id)));
    const changed = new Set(
      mentioned.filter((id) => isChangedBy(write, id, subjects.get(id))).map((id) => subjects.get(id)),
    );
    predecessors.set(
      write,
      [...used].flatMap((subject) => [subject.lastChange, ...(changed.has(subject) ? subject.usesSince : [])]),
    );
    for (const subject of used) {
      if (changed.has(subject)) Object.assign(subject, { lastChange: write, usesSince: [] });
      else subject.usesSince.push(write);
    }
    const parent = write.service === 'balancer' && [...changed].find(({ creation }) => creation.service === 'balancer');
    const made = parent || { creation: write, lastChange: write, usesSince: [] };
    for (const id of listIds(write.made)) subjects.set(id, made);
  }
  return predecessors;
}

function isChangedBy({ path }: Write, id: string, { creation }: Subject) {
  const isAddress = id.includes('.');
  // A port that names only its network gets an address from the subnet.
  return path.includes(id) || path === '/subnets' || (!isAddress && CHANGED_BY_USE.test(creation.path));
}
