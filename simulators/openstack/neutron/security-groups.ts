import { type Caller, refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { Input, SecurityGroup, SecurityGroupRule } from '../model.ts';
import { createNeutronRow, requireExisting, revise } from './rows.ts';

export function createSecurityGroup(cloud: Cloud, project: string, input: Input<SecurityGroup>): SecurityGroup {
  const group = cloud.tables.securityGroup.add(createNeutronRow(cloud, project, input));
  for (const ethertype of ['IPv4', 'IPv6']) {
    createRule(cloud, project, { security_group_id: group.id, direction: 'egress', ethertype });
  }
  return group;
}

/** Neutron creates a project's default group the first time that the project needs it. */
export function ensureDefaultGroup(cloud: Cloud, project: string): SecurityGroup {
  const known = cloud.tables.securityGroup.first('defaultOf', project);
  if (known) return known;
  const group = createSecurityGroup(cloud, project, { name: 'default', description: 'Default security group' });
  for (const ethertype of ['IPv4', 'IPv6']) {
    createRule(cloud, project, { security_group_id: group.id, remote_group_id: group.id, ethertype });
  }
  return group;
}

export function deleteSecurityGroup(cloud: Cloud, group: SecurityGroup, caller?: Caller): void {
  const { port, securityGroup, securityGroupRule: rules } = cloud.tables;
  if (port.first('security_groups', group.id)) refuse(409, `Security Group ${group.id} in use.`, 'SecurityGroupInUse');
  if (group.name === 'default' && !caller?.admin) {
    refuse(409, 'Insufficient rights for removing default security group.', 'SecurityGroupCannotRemoveDefault');
  }
  // Neutron silently deletes other groups' rules that refer to this group.
  for (const rule of [...rules.by('security_group_id', group.id), ...rules.by('remote_group_id', group.id)]) {
    rules.delete(rule);
  }
  securityGroup.delete(group);
}

export function createRule(
  cloud: Cloud,
  project: string,
  input: Input<SecurityGroupRule, 'security_group_id'>,
): SecurityGroupRule {
  const { securityGroup: groups, securityGroupRule: rules } = cloud.tables;
  const group = requireExisting(groups.get(input.security_group_id), 'SecurityGroup', input.security_group_id);
  if (input.remote_group_id) requireExisting(groups.get(input.remote_group_id), 'SecurityGroup', input.remote_group_id);
  revise(cloud, groups, group);
  return rules.add({
    ...createNeutronRow(cloud, project, input),
    security_group_id: group.id,
    remote_group_id: input.remote_group_id ?? null,
    remote_ip_prefix: input.remote_ip_prefix ?? null,
    direction: input.direction ?? 'ingress',
    ethertype: input.ethertype ?? 'IPv4',
    protocol: input.protocol ?? null,
    port_range_min: input.port_range_min ?? null,
    port_range_max: input.port_range_max ?? null,
  });
}

export function deleteRule(cloud: Cloud, rule: SecurityGroupRule): void {
  const { securityGroup: groups, securityGroupRule: rules } = cloud.tables;
  rules.delete(rule);
  revise(cloud, groups, requireExisting(groups.get(rule.security_group_id), 'SecurityGroup', rule.security_group_id));
}
