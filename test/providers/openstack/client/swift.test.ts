import { describe, expect, it } from 'vitest';
import { listNamePages, ObjectRemover } from '../../../../providers/openstack/client/swift.ts';
import { scripted, signal } from './service.ts';

const ACCOUNT = 'https://h/v1/AUTH_p1';
const remover = (answer) => {
  const { api, requests } = scripted('object-store', ACCOUNT, (_url, request) => answer(request));
  return { remove: (names: string[]) => new ObjectRemover(api).remove('c', names, signal), requests };
};
const bulk = (status: string, deleted = 0, errors: string[][] = []) => ({
  json: { 'Response Status': status, 'Number Deleted': deleted, 'Number Not Found': 0, Errors: errors },
});

describe('a listing', () => {
  it.each([
    ['ends with a first page that has as many as the account counts', 3, '3', 3, 1],
    ['goes on after a page that the cloud cut short', 3, '3', 2, 3],
    ['goes on to an empty page when nothing is counted', 3, undefined, 3, 2],
    ['goes on after a full page, though a count that lags agrees with it', 1001, '1000', 1000, 3],
  ])('%s', async (_name, size, count, pageSize, requestCount) => {
    const names = Array.from({ length: size }, (_, index) => `c${1000 + index}`);
    const { api, requests } = scripted('object-store', ACCOUNT, ({ searchParams }) => {
      const rest = names.filter((name) => name > (searchParams.get('marker') ?? ''));
      return {
        json: rest.slice(0, pageSize).map((name) => ({ name })),
        headers: { 'x-account-container-count': count },
      };
    });
    const seen = [];
    for await (const page of listNamePages(api, '', signal)) seen.push(...page.names);
    expect([seen, requests.length]).toEqual([names, requestCount]);
  });
});

describe('deleting objects', () => {
  it('halves a batch that is too large, though the reply is 200', async () => {
    const { remove } = remover(({ body }) => {
      const count = body.split('\n').length;
      return count > 2 ? bulk('413 Request Entity Too Large') : bulk('200 OK', count);
    });
    expect(await remove('abcdefg'.split(''))).toEqual({ deleted: 7, missed: 0 });
  });

  it('counts what a cloud dropped without a word', async () => {
    expect(await remover(() => bulk('200 OK', 2)).remove(['a', 'b', 'c'])).toEqual({ deleted: 2, missed: 1 });
  });

  it('fails when the body says that nothing went', async () => {
    const { remove } = remover(() => bulk('400 Bad Request', 0, [['/c/a', '403 Forbidden']]));
    await expect(remove(['a'])).rejects.toThrow('/c/a: 403 Forbidden');
  });

  it('goes one by one without bulk delete, and never leaves the container', async () => {
    const { remove, requests } = remover(() => ({ status: 204 }));
    expect(await remove(['..', '../x', 'a b?'])).toEqual({ deleted: 3, missed: 0 });
    const paths = requests
      .filter(({ method }) => method === 'DELETE')
      .map(({ url }) => decodeURIComponent(new URL(url).pathname));
    expect(paths).toEqual(['/v1/AUTH_p1/c/..', '/v1/AUTH_p1/c/../x', '/v1/AUTH_p1/c/a b?']);
  });
});
