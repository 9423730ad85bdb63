import type { ExpectStatic } from 'vitest';
import type { Backend } from '../../providers/openstack/support/backend.ts';
import { ClusterBuilder } from '../../providers/openstack/support/cluster-builder.ts';
import { type Item, type Kind, show } from '../../providers/openstack/support/inventory.ts';
import { type Service, type Session, until } from '../../providers/openstack/support/session.ts';

/** What a conformance case works with. A mismatch does not end the case, so that one run on the lab shows them all. */
export function probe(backend: Backend, expect: ExpectStatic) {
  const { member } = backend;

  /** `request` reads `DELETE /ports/x`. `wanted` is the status, then any words that the body must hold. */
  const answerer =
    (service: Service, session: Session = member) =>
    async (request: string, wanted: number | [number, string], body?: unknown, headers?: Record<string, string>) => {
      const [method, ...path] = request.split(' ');
      const reply = await session.attempt(service, method, path.join(' '), body, headers);
      const [status, words = ''] = [wanted].flat();
      expect.soft(reply.status, `${request}: ${reply.text.slice(0, 200)}`).toBe(status);
      expect.soft(reply.text, request).toContain(words);
      return reply.json;
    };

  return {
    backend,
    check: expect.soft,
    answerer,
    make: new ClusterBuilder(member, backend.fixtures),
    neutron: answerer('network'),
    nova: answerer('compute'),
    cinder: answerer('volume'),
    now: (kind: Kind, { id }: Item) => show(member, kind, id),
    gone: (kind: Kind, { id }: Item) => until(`${kind} ${id} to go`, async () => !(await show(member, kind, id))),
  };
}

export type Cases = Record<string, (tools: ReturnType<typeof probe>) => Promise<void>>;

export const hasNext = (links: { rel: string }[] = []) => links.some(({ rel }) => rel === 'next');
export const listNames = (items: Item[]) => items.map(({ name }) => String(name)).sort();
export const UNKNOWN = '00000000-0000-4000-8000-000000000000';
