// This file has the facts and actions of kinds that have no tags, so that only a description can mark them.
import type { Actions, FreshFacts, Resource } from 'cloudreap/plugin';
import { type Api, encodeSegment } from '../../client/api.ts';
import type { Records, Scope } from '../../client/records.ts';
import { readClaims } from '../../marks/claims.ts';
import { readCommonFacts, withKeepTagsFromDescription } from '../../marks/facts.ts';

export function describeUntagged<Kind extends Scope>(kind: Kind, record: Records[Kind]): Resource<undefined> {
  const facts = readCommonFacts(kind, withKeepTagsFromDescription(record));
  return { ...facts, claims: readClaims(kind, record), links: [], data: undefined };
}

/**
 * For a kind that one request deletes at once. `collection` is its path, and `key` is the field that wraps one item.
 * The cloud refuses the delete while the resource is in use, so a re-read needs no links.
 */
export function createUntaggedActions<Item>(
  api: Api,
  collection: string,
  key: string,
  describe: (fresh: Item) => FreshFacts,
): Actions & Required<Pick<Actions, 'reread'>> {
  const locate = (id: string): string => `${collection}/${encodeSegment(id)}`;
  return {
    async reread({ id }, { signal }): Promise<FreshFacts[]> {
      const fresh = await api.show<Item>(locate(id), key, signal);
      return fresh ? [describe(fresh)] : [];
    },
    async remove({ id }, { signal }): Promise<'gone'> {
      await api.delete({ path: locate(id) }, signal);
      return 'gone';
    },
  };
}
