import { BlockList, isIPv6 } from 'node:net';
import { refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { NeutronRow, Tagged } from '../model.ts';

export function createNeutronRow(cloud: Cloud, project: string, input: Partial<Tagged>): NeutronRow {
  return Object.assign(cloud.row(project, input), { tags: [...(input.tags ?? [])], revision_number: 1 });
}

/** Every change raises the revision, which `If-Match` compares. */
export function revise<T extends NeutronRow>(
  cloud: Cloud,
  table: { update(row: T, changes: Partial<T>): T },
  row: T,
  changes: Partial<NoInfer<T>> = {},
): T {
  return table.update(row, { ...changes, revision_number: row.revision_number + 1, updated_at: cloud.timestamp() });
}

export function requireExisting<T>(row: T | undefined, what: string, id: string | undefined): T {
  return row ?? refuse(404, `${what} ${id} could not be found.`, `${what}NotFound`);
}

export function offsetAddress(cidr: string, offset: number): string {
  const [base = ''] = cidr.split('/');
  if (isIPv6(base)) return base + offset.toString(16);
  const value = base.split('.').reduce((sum, part) => sum * 256 + Number(part), 0) + offset;
  return [24, 16, 8, 0].map((shift) => (value >>> shift) & 255).join('.');
}

export function isInCidr(cidr: string, address: string): boolean {
  const [base = '', length] = cidr.split('/');
  const family = isIPv6(base) ? 'ipv6' : 'ipv4';
  const range = new BlockList();
  range.addSubnet(base, Number(length), family);
  return range.check(address, family);
}
