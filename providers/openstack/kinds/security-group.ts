import { type Claim, type Resource, resourceKey } from '../../../src/plugin/index.ts';
import type { Api } from '../client/api.ts';
import { changed } from '../client/errors.ts';
import { type Actions, linksTo, needs, type OpenStackKind } from '../kind.ts';
import { controllerClaims } from '../marks/claims.ts';
import { factsOf } from '../marks/facts.ts';
import { clusterApiNames, installerNames, namesLike } from '../marks/names.ts';
import { otherInstallersHints } from '../marks/other-installers.ts';
import { missingClusterTag } from '../marks/producers.ts';
import {
  type Collection,
  type Guard,
  lacksExtension,
  listAll,
  listExtension,
  neutronActions,
  neutronClaims,
} from '../neutron.ts';
import type { Project } from '../project.ts';
import type { SecurityGroup, SecurityGroupRule } from '../records.ts';
import { portsInGroup } from '../topology.ts';

const GROUPS: Collection = { path: 'security-groups', key: 'security_group' };
const RULES: Collection = { path: 'security-group-rules', key: 'security_group_rule' };
const CLUSTER_API_NAME = /^k8s-cluster-(.+)-secgroup-(?:controlplane|worker|bastion)$/;
const SERVICE_NAME = /^(lb-sg-|kube_ingress_)/;

export const securityGroup: OpenStackKind<Guard> = {
  name: 'security-group',
  service: 'network',
  lists: {
    'security-group': (scan) =>
      listExtension<SecurityGroup>(scan, GROUPS, () => lacksExtension(scan, 'security-group')),
  },
  describe: (project) => project.all('security-group').map((record) => describe(project, record)),
  actions,
};

function claimsOn(record: SecurityGroup): Claim[] {
  return [
    ...neutronClaims(record),
    ...controllerClaims(record.name, 'name'),
    ...installerNames(record, /^(master|worker|bootstrap)$/),
    ...namesLike(record, /^kuryr-pods-security-group$/),
    ...clusterApiNames(record, CLUSTER_API_NAME),
    ...otherInstallersHints(record),
  ];
}

function describe(project: Project, record: SecurityGroup): Resource<Guard> {
  const ports = portsInGroup(project, record.id);
  const from = SERVICE_NAME.test(record.name ?? '') ? ports.map(({ id }) => resourceKey('port', id)) : [];
  const isDefault = record.name === 'default';
  return {
    ...factsOf('security-group', record),
    // The default group is the project's, whatever it bears.
    claims: isDefault ? [] : claimsOn(record),
    inherits: [{ from, evidence: "a Service's group, used only by", outlives: true }],
    // Deleting a group silently deletes the rules that name it.
    links: linksTo('keeps', 'security-group', [
      ...new Set(record.security_group_rules?.map((rule) => rule.remote_group_id)),
    ]),
    needs: needs({ port: true }),
    missingMark: missingClusterTag(record),
    idle: ports.length || isDefault || !project.has('port') ? undefined : 'is on no port',
    data: { revision: record.revision_number },
  };
}

function actions(api: Api): Actions<Guard> {
  const plain = neutronActions(api, GROUPS);
  return {
    ...plain,
    async remove(resource, context): Promise<'gone' | 'accepted'> {
      const rules = await listAll<SecurityGroupRule>({ api, signal: context.signal }, RULES, {
        remote_group_id: resource.id,
      });
      const foreign = rules.find(
        (rule) =>
          rule.remote_group_id === resource.id && !context.goes(resourceKey('security-group', rule.security_group_id)),
      );
      if (foreign) throw changed(`a rule of security group ${foreign.security_group_id} names it`);
      return plain.remove(resource, context);
    },
  };
}
