import { describe, expect, it } from 'vitest';
import { json, type SimReply } from '../../simulators/shared/server.ts';
import { command, expectExit } from '../prune/support.ts';
import { subscriptions } from '../tenant/subscriptions.ts';
import { A, tenant } from '../tenant/support.ts';

const namesOf = ({ targets }) => targets.map(({ name }) => name);

/** The projects are `demo`, `other` and `admin`, and the admin has a role in `demo` too. `answer` gives the reply to a listing in Keystone's place. */
function withListing(answer: (projects: { id: string }[], query: URLSearchParams) => SimReply, path = '/v3/projects') {
  const site = tenant({ resellerAdmin: true });
  const projects = ['demo', 'other', 'admin'].map((name) => site.cloud.user(name).project);
  site.front.middleware.push(async ({ url }, next) =>
    url.pathname.endsWith(path) ? answer(projects, url.searchParams) : next(),
  );
  return site;
}

describe.each([
  ['refused', () => json(403, {}), ['admin', 'demo']],
  ['failing', () => json(400, {}), ['admin', 'demo']],
  ['truncated', (all) => json(200, { projects: all.slice(0, 2), truncated: true }), ['admin', 'demo', 'other']],
  [
    'broken off after a page',
    (all, query) =>
      query.has('marker') ? json(403, {}) : json(200, { projects: all.slice(0, 2), links: { next: '?marker=a' } }),
    ['admin', 'demo', 'other'],
  ],
  [
    'continued by a link without a marker',
    (all) => json(200, { projects: all.slice(0, 2), links: { next: '?page=2' } }),
    ['admin', 'demo', 'other'],
  ],
])("an admin's list of projects that is %s", (_how, answer, known) => {
  it.each([[[]], [['--all-regions']]])('is a gap in an audit with %j, which covers the rest', async (flags) => {
    const { run, as } = withListing(answer);
    const result = await run(['audit', '--all-projects', ...flags], as('admin'));
    expectExit(result, 1);
    const suffix = flags.length ? '/RegionOne' : '';
    expect(namesOf(result.report)).toEqual([...known, 'unlisted projects'].map((name) => name + suffix));
    expect(result.report.gaps).toMatchObject([{ message: expect.stringContaining('cannot list the projects') }]);
  });

  it('fails a sweep, which takes no cluster whose machines could be in an unlisted project', async () => {
    const { run, as, config, dead, running, seedIn, exist, cloud } = withListing(answer);
    const { network } = dead(A, seedIn('admin'));
    cloud.keystone.addProject('unlisted');
    running(A, seedIn('unlisted'));
    const flags = config({ target: { allProjects: true, sweep: { select: ['ci-*'], grace: 0 } } });
    await run(['sweep', ...flags], as('admin'));
    const result = await run(['sweep', ...flags], as('admin'));
    expectExit(result, 1);
    expect(namesOf(result.report)).toEqual(expect.arrayContaining(known.map((name) => `ci/${name}`)));
    expect(result.stdout).toContain('cannot list the projects');
    expect(exist(network)).toEqual([true]);
  });
});

it('a Keystone that stops without a sign unless it is given a limit is read to its end', async () => {
  const { run, as } = tenant({ resellerAdmin: true, maxPage: 1 });
  const result = await run(['audit', '--all-projects'], as('admin'));
  expectExit(result, 0);
  expect(namesOf(result.report)).toEqual(['admin', 'demo', 'other']);
});

it('a partial list settles a project by its id, but not by its name', async () => {
  const { run, as, cloud } = withListing((all) => json(200, { projects: all.slice(0, 2), truncated: true }));
  expectExit(await run(['audit', '--project', cloud.user('other').project.id], as('admin')), 0);
  expectExit(await run(['audit', '--project', 'other'], as('admin')), 2);
});

it("a member's list that is refused is a gap beside the member's own project", async () => {
  const { run } = withListing(() => json(403, {}), '/auth/projects');
  const result = await run(['audit', '--all-projects']);
  expectExit(result, 1);
  expect(namesOf(result.report)).toEqual(['demo', 'unlisted projects']);
});

it("--all-regions covers a region that only another project's catalog has", async () => {
  const { run, front, cloud } = tenant({ region: 'West' });
  cloud.user('demo').guestIn.push(cloud.user('other').project);
  front.middleware.push(async ({ service }, next) => {
    const reply: any = await next();
    const isOthersToken = service === 'identity' && JSON.parse(reply.body).token?.project.name === 'other';
    return isOthersToken ? { ...reply, body: reply.body.replaceAll('"West"', '"East"') } : reply;
  });
  const every = await run(['audit', '--all-projects', '--all-regions']);
  expectExit(every, 0);
  expect(namesOf(every.report)).toEqual(['other/East', 'demo/West']);
  expect(namesOf((await run(['audit', '--project', 'other', '--all-regions'])).report)).toEqual(['East']);
});

it.each([
  ['refused', 0],
  ['broken off after a page', 1],
])('a list of Azure subscriptions that is %s is a gap', async (_how, pages) => {
  const { all, front, io, flags } = subscriptions('ci', 'staging');
  front.middleware.push(async ({ url }, next) => {
    if (url.pathname !== '/subscriptions') return next();
    if (!pages || url.searchParams.has('page')) return json(403, {});
    return json(200, { value: [{ subscriptionId: all[0].id, displayName: 'ci' }], nextLink: `${url.href}&page=2` });
  });
  const result = await command(['audit', ...flags, '--all-subscriptions'], io);
  expectExit(result, 1);
  expect(namesOf(result.report)).toEqual([...(pages ? ['ci'] : []), 'unlisted subscriptions']);
});
