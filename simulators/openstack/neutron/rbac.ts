// RBAC policies, with which a project shares one of its resources with another project.
import { json } from '../../shared/server.ts';
import { buildNextLinks, type Call, type Handler, owns, parseBody, parseWholeNumber, take } from '../api.ts';
import type { RbacPolicy } from '../model.ts';
import { needExtension } from './collection.ts';
import { createNeutronRow } from './rows.ts';

export function isSharedWith({ cloud, project }: Call, id: string): boolean {
  return cloud.tables.rbacPolicy.by('object_id', id).some(({ target_tenant }) => target_tenant === project);
}

export const rbacRoutes: Record<string, Handler> = {
  'GET /v2.0/rbac-policies': (call) => {
    const { cloud, query } = call;
    needExtension(cloud, 'rbac-policies');
    const limit = Math.min(parseWholeNumber(query, 'limit') || Infinity, cloud.settings.maxPage);
    const page = take(cloud.tables.rbacPolicy.scan(query.get('marker')), (row) => owns(call, row), limit);
    return json(200, { rbac_policies: page, rbac_policies_links: buildNextLinks(call, page, limit) });
  },
  'POST /v2.0/rbac-policies': (call) => {
    const { cloud, project } = call;
    needExtension(cloud, 'rbac-policies');
    const input = parseBody<RbacPolicy>(call, 'rbac_policy');
    return json(201, {
      rbac_policy: cloud.tables.rbacPolicy.add({ ...input, ...createNeutronRow(cloud, project, {}) }),
    });
  },
};
