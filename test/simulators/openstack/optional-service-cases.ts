import { list } from '../../providers/openstack/support/inventory.ts';
import type { Cases } from './probe.ts';

export const optionalServiceCases: Cases = {
  async 'Designate: paging, filters and managed records'({ make, answerer, check }) {
    const designate = answerer('dns');
    const zone = await make.zone();
    const record = await make.record(zone, 'www', 'A', ['203.0.113.9']);
    await designate('GET /recordsets?limit=1001', 200);
    await designate(`GET /zones?project_id=${zone.project_id}`, 400);
    await designate('GET /zones', 403, undefined, { 'x-auth-all-projects': 'true' });
    check((await designate('GET /recordsets?limit=2', 200)).links.next).toContain('marker=');
    const { recordsets, links } = await designate('GET /recordsets?limit=max', 200);
    check([recordsets.map(({ type }) => type).sort(), links.next]).toEqual([['A', 'NS', 'SOA'], undefined]);
    check(recordsets[0]).toMatchObject({ zone_name: zone.name, project_id: zone.project_id });
    const ownNs = recordsets.find(({ type }) => type === 'NS');
    await designate(`DELETE /zones/${zone.id}/recordsets/${ownNs.id}`, 400);
    await designate(`DELETE /zones/${zone.id}/recordsets/${record.id}`, 202);
    await designate(`GET /zones/${zone.id}/recordsets/${record.id}`, 404);
    await make.zone('sub.');
    await designate(`DELETE /zones/${zone.id}`, [400, 'subzones']);
  },

  async 'Cinder: groups and transfers hold their volumes'({ make, cinder, check, backend }) {
    const group = await make.volumeGroup('group');
    const [member, offered] = [await make.volume('member', group.member), await make.volume('offered')];
    await make.transfer('offer', offered);
    for (const { id } of [member, offered]) await cinder(`DELETE /volumes/${id}`, 400);
    await cinder(`POST /groups/${group.id}/action`, [400, 'still contains volumes'], { delete: {} });
    check(group).not.toHaveProperty('project_id');
    check(await list(backend.member, 'volumeTransfer')).toHaveLength(1);
    check(await cinder('GET /os-volume-transfer/detail?limit=10', 200), 'a limit hides all').toEqual({ transfers: [] });
  },
};
