// A key pair belongs to its user, whichever project the token is for.
import { json } from '../../shared/server.ts';
import { buildLink, type Call, type Handler, NO_CONTENT, parseBody, parseWholeNumber, refuse } from '../api.ts';
import type { KeyPair } from '../model.ts';

const read = ({ cloud, user }: Call, name: string): KeyPair =>
  cloud.tables.keyPair.get(`${user}/${name}`) ?? refuse(404, `Keypair ${name} not found for user ${user}`);

const render = ({ name }: KeyPair): object => ({
  name,
  type: 'ssh',
  public_key: 'ssh-ed25519 AAAA',
  fingerprint: '00',
});

export const keyPairRoutes: Record<string, Handler> = {
  'GET /v2.1/os-keypairs': (call) => {
    const { cloud, query, user } = call;
    const limit = Math.min(parseWholeNumber(query, 'limit') || Infinity, cloud.settings.maxPage);
    const page = cloud.tables.keyPair
      .all()
      .filter((row) => row.user_id === user && row.name > (query.get('marker') ?? ''))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .slice(0, limit);
    const links = page.length >= limit && [buildLink(call, 'next', { marker: page.at(-1)?.name ?? '' })];
    return json(200, {
      keypairs: page.map((row) => ({ keypair: render(row) })),
      ...(links && { keypairs_links: links }),
    });
  },
  'GET /v2.1/os-keypairs/*': (call, name) => {
    const row = read(call, name);
    return json(200, { keypair: { ...render(row), id: 1, created_at: `${row.created_at}.000000` } });
  },
  'POST /v2.1/os-keypairs': (call) => {
    const { cloud, user } = call;
    const { name } = parseBody<{ name: string }>(call, 'keypair');
    const id = `${user}/${name}`;
    if (cloud.tables.keyPair.get(id)) refuse(409, `Key pair '${name}' already exists.`);
    return json(201, { keypair: render(cloud.tables.keyPair.add({ ...cloud.row('', { name }), id, user_id: user })) });
  },
  'DELETE /v2.1/os-keypairs/*': (call, name) => {
    call.cloud.tables.keyPair.delete(read(call, name));
    return NO_CONTENT;
  },
};
