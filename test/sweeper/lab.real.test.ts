import { expect, it } from 'vitest';
import { providers } from '../../providers/index.ts';
import { judge } from '../providers/openstack/support/judge.ts';
import { onLab } from '../providers/openstack/support/lab.ts';
import { setStage } from '../providers/openstack/support/play.ts';
import { A, B, Site } from './support.ts';

it('on the lab, one sweep writes nothing and the next takes a cluster, but not a kept one', () =>
  onLab(async (backend) => {
    const { stage, fates, look } = setStage(backend);
    await Promise.all([stage.gone.cluster(A, { masters: 0 }), stage.kept.cluster(B, { masters: 0 })]);
    const before = await look();

    const sweep = { ttl: '1ms', grace: 0 };
    const site = new Site([], { target: { provider: 'openstack' }, sweep, keep: [{ cluster: B }] });
    Object.assign(site.env, backend.member.env(backend.authUrl));
    const expectSweep = async (state: string) => {
      const result = await site.sweep([], { providers });
      expect(result, result.stderr + result.stdout).toMatchObject({ code: 0, states: { [A]: state, [B]: 'kept' } });
    };
    await expectSweep('marked');
    expect(backend.front.log.filter(({ write }) => write)).toEqual([]);
    await expectSweep('destroyed');
    expect(judge(fates, before, await look())).toEqual([]);
  }));
