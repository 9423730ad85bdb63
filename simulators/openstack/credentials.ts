// Keystone's application credentials.
import { json, type SimReply } from '../shared/server.ts';
import { type Call, NO_CONTENT, parseBody, refuse, type TokenUser } from './api.ts';
import type { Cloud } from './cloud.ts';
import type { ApplicationCredential, Input } from './model.ts';

export const CREDENTIALS_PATH = /^\/v3\/users\/([^/]+)\/application_credentials(?:\/([^/]+))?$/;

type CredentialCall = TokenUser & Pick<Call, 'cloud' | 'request'> & { isRestricted: boolean };

/** Finds the credential that a login presents. A wrong secret and an expired credential are refused alike. */
export function findCredential(
  cloud: Cloud,
  { id, secret }: { id?: string; secret?: string } = {},
): ApplicationCredential | undefined {
  const row = cloud.tables.applicationCredential.get(id);
  const isExpired = row?.expires_at && Date.parse(`${row.expires_at}Z`) <= Date.now();
  if (row && (row.secret !== secret || isExpired)) refuse(401, 'The request you have made requires authentication.');
  return row;
}

function render({ id, name, description, project_id, unrestricted, expires_at }: ApplicationCredential): object {
  return { id, name, description: description || null, project_id, unrestricted, expires_at, roles: [] };
}

export function answerCredentialRequest(call: CredentialCall, path: string): SimReply {
  const [, user, id] = CREDENTIALS_PATH.exec(path) ?? [];
  const { cloud, request } = call;
  const table = cloud.tables.applicationCredential;
  if (user !== call.user && !call.admin) refuse(403, 'You are not authorized to perform the requested action.');
  if (request.method !== 'GET' && call.isRestricted)
    refuse(
      403,
      "Using method 'application_credential' is not allowed for managing additional application credentials.",
    );
  if (request.method === 'POST') {
    const input = parseBody<Input<ApplicationCredential>>(call, 'application_credential');
    const row = table.add({
      ...cloud.row(call.project, input),
      id: cloud.uuid().replaceAll('-', ''),
      user_id: call.user,
      secret: `secret-${cloud.uuid()}`,
      unrestricted: input.unrestricted ?? false,
      expires_at: input.expires_at ? `${input.expires_at.slice(0, 19)}.000000` : null,
    });
    return json(201, { application_credential: { ...render(row), secret: row.secret } });
  }
  if (id === undefined) {
    const rows = table.all().filter(({ user_id }) => user_id === user);
    return json(200, { application_credentials: rows.map(render), links: { next: null } });
  }
  const row = table.get(id) ?? refuse(404, `Could not find Application Credential: ${id}.`);
  if (request.method === 'GET') return json(200, { application_credential: render(row) });
  table.delete(row);
  return NO_CONTENT;
}
