import { describe, expect, it } from 'vitest';
import { listByMarker, listByOffset, listByTotal } from '../../../../providers/openstack/client/paging.ts';
import { scripted, signal } from './service.ts';

const LISTING = { path: '/things', key: 'things' };
const things = (ids: string) => ids.split('').map((id) => ({ id }));
const idsOf = async (list: Promise<{ id: string }[]>) => (await list).map(({ id }) => id).join('');
const page = (ids: string, marker?: string) => ({
  json: {
    things: things(ids),
    things_links: marker ? [{ rel: 'next', href: `https://elsewhere.test/things?marker=${marker}` }] : [],
  },
});

describe('paging by marker', () => {
  const list = (answer) => {
    const { api, requests } = scripted('network', 'https://h', (url) => answer(url.searchParams.get('marker')));
    return { ids: idsOf(listByMarker(api, LISTING, signal)), requests };
  };

  it("goes on past a short or empty page, at the catalog's host", async () => {
    const pages = { null: page('ab', 'b'), b: page('', 'c'), c: page('d') };
    const { ids, requests } = list((marker) => pages[marker]);
    expect(await ids).toBe('abd');
    expect(new Set(requests.map(({ url }) => new URL(url).host))).toEqual(new Set(['h']));
  });

  it('returns the items as the cloud sent them', async () => {
    const items = [
      { id: 'a', description: 'x', tags: ['x', 'y'], metadata: { k: 'v' }, image: '' },
      { id: 'b', description: 'x', tags: ['x', 'y'], metadata: { k: 'V' }, image: { id: 'x' } },
      { id: 'c', description: null, tags: ['x,y'], metadata: {} },
      { id: 'd', description: '["x","y"]', tags: ['y', 'x'] },
    ];
    const { api } = scripted('network', 'https://h', () => ({ json: { things: items } }));
    const listed = await listByMarker<(typeof items)[number]>(api, LISTING, signal);
    expect(listed).toStrictEqual(items);
  });

  it.each([400, 404])('starts again when its marker has gone with %i', async (status) => {
    const replies = [page('ab', 'b'), { status }, page('ac', 'c'), page('d')];
    expect(await list(() => replies.shift()).ids).toBe('acd');
  });

  it.each([
    ['a 404', () => ({ status: 404 })],
    ['a marker that is always gone', (marker) => (marker ? { status: 404 } : page('a', 'a'))],
    ['a page that repeats', () => page('ab', 'b')],
    ['an object without the list', () => ({ json: {} })],
    ['items without ids', () => ({ json: { things: [{}] } })],
  ])('never reads %s as the whole list', async (_what, answer) => {
    await expect(list(answer).ids).rejects.toThrow('GET network /things');
  });
});

describe('paging by offset', () => {
  const list = (answer) => {
    const { api } = scripted('network', 'https://h', (url) => page(answer(Number(url.searchParams.get('offset')))));
    return idsOf(listByOffset(api, LISTING, signal));
  };

  it.each([1, 2, 3, 5, 9])('finds everything when pages are silently cut to %i', async (size) => {
    expect(await list((offset) => 'abcde'.slice(offset, offset + size))).toBe('abcde');
  });

  it('misses nothing when a deletion shifts the list', async () => {
    let requests = 0;
    expect(await list((offset) => (requests++ ? 'cdefg' : 'abcdefg').slice(offset, offset + 3))).toBe('cdefg');
  });
});

describe('paging by total', () => {
  const list = (size: number, now: () => string, more = {}) => {
    const { api } = scripted('key-manager', 'https://h', (url) => {
      const all = now();
      const offset = Number(url.searchParams.get('offset'));
      return { json: { things: things(all.slice(offset, offset + size)).reverse(), total: all.length, ...more } };
    });
    return idsOf(listByTotal(api, LISTING, signal)).then((ids) => ids.split('').sort().join(''));
  };

  it.each([1, 2, 5, 9])('finds everything in unordered pages of %i', async (size) => {
    expect(await list(size, () => 'abcde')).toBe('abcde');
  });

  it('misses nothing when a deletion shifts the list', async () => {
    let requests = 0;
    expect(await list(3, () => (requests++ ? 'bcdefg' : 'abcdefg'))).toBe('bcdefg');
  });

  it.each([undefined, 2, 9])('fails when the total is %s and there are five', async (total) => {
    await expect(list(3, () => 'abcde', { total })).rejects.toThrow('pages of the listing were inconsistent');
  });
});
