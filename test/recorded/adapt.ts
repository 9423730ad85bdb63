// Where the replay departs from the recording. The check against the recorded resources covers the result.
import type { Write } from './recording.ts';

/** Leaves out a third of the writes, which cost Neutron much time and change nothing that cloudreap reads. */
export function dropNeedless(writes: readonly Write[]): Write[] {
  const lastOfEach = new Map(writes.map((write) => [findTopic(write), write]));
  lastOfEach.delete(undefined);
  return [...lastOfEach.values()].sort((a, b) => a.seq - b.seq);
}

/** Of the writes with one topic, the last is enough. One with no topic is not needed at all. */
function findTopic({ seq, method, path, body }: Write): string | undefined {
  if (path.startsWith('/security-group-rules')) {
    // A rule matters only if it names another group.
    const { security_group_id: group, remote_group_id: remote = group } = body?.security_group_rule ?? {};
    return remote === group ? undefined : `rule in ${group} for ${remote}`;
  }
  const setsOnlyGroups = method === 'PUT' && Object.keys(body?.port ?? {}).join() === 'security_groups';
  return setsOnlyGroups ? `groups of ${path}` : `write ${seq}`;
}

/** One subnet has a single address, so that it is full. With DHCP, OVN would take that address for its metadata port. */
export function adaptToOvn(write: Write): Write {
  const subnet = write.body?.subnet;
  const hasOneAddress = subnet?.allocation_pools?.every(({ start, end }) => start === end);
  return hasOneAddress ? { ...write, body: { subnet: { ...subnet, enable_dhcp: false } } } : write;
}
