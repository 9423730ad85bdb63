import { json, type SimReply, type SimRequest } from '../shared/server.ts';
import { refuse } from './rules.ts';

export const TENANT = '7e57ab1e-0000-4000-8000-000000000001';
export const CLIENT_ID = '7e57ab1e-0000-4000-8000-000000000002';
export const CLIENT_SECRET = 'simulated-client-secret';
const TOKEN_SECONDS = 3600;

export interface Application {
  /** The id of its service principal. */
  id: string;
  appId: string;
  displayName: string;
  tags: string[];
}

/** The login service and Microsoft Graph. */
export class Directory {
  readonly applications = new Map<string, Application>();
  /** The form of each login that was tried. */
  readonly logins: URLSearchParams[] = [];
  readonly #tokens = new Map<string, number>();
  #issued = 0;

  expireTokens(): void {
    this.#tokens.clear();
  }

  issueToken(): string {
    const token = `simulated-token-${++this.#issued}-end`;
    this.#tokens.set(token, Date.now() + TOKEN_SECONDS * 1000);
    return token;
  }

  accepts({ headers }: SimRequest): boolean {
    return (this.#tokens.get(headers.authorization?.replace(/^Bearer /, '') ?? '') ?? 0) > Date.now();
  }

  login({ url, body }: SimRequest): SimReply {
    const base = `${url.origin}/${TENANT}`;
    if (!url.href.startsWith(`${base}/`))
      return json(400, { error: 'invalid_tenant', error_description: 'AADSTS90002: Tenant not found.' });
    if (url.pathname.endsWith('/openid-configuration')) {
      const endpoints = {
        authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
        token_endpoint: `${base}/oauth2/v2.0/token`,
      };
      return json(200, { ...endpoints, issuer: `${base}/v2.0`, jwks_uri: `${base}/discovery/v2.0/keys` });
    }
    const form = new URLSearchParams(body);
    this.logins.push(form);
    // An assertion's signature is not checked.
    if (
      form.get('client_id') !== CLIENT_ID ||
      !(form.get('client_secret') === CLIENT_SECRET || form.get('client_assertion'))
    ) {
      return json(401, {
        error: 'invalid_client',
        error_description: 'AADSTS7000215: Invalid client secret provided.',
      });
    }
    return json(200, { token_type: 'Bearer', expires_in: TOKEN_SECONDS, access_token: this.issueToken() });
  }

  /** Returns one entry on each page, and applies no filter except `appId eq`. */
  graph({ method, url }: SimRequest): SimReply {
    const [, , collection, id] = url.pathname.split('/');
    const isApplication = collection === 'applications';
    const getId = (application: Application): string => (isApplication ? `app-${application.id}` : application.id);
    const all = [...this.applications.values()];
    if (method === 'DELETE') {
      const found = all.find((application) => getId(application) === id);
      if (!found)
        return refuse({ status: 404, code: 'Request_ResourceNotFound', message: `Resource '${id}' does not exist.` });
      this.applications.delete(found.id);
      return { status: 204 };
    }
    const appId = /^appId eq '(.*)'$/.exec(url.searchParams.get('$filter') ?? '')?.[1];
    const after = url.searchParams.get('$skiptoken') ?? '';
    const [first, more] = all
      .filter((one) => (!appId || one.appId === appId) && one.id > after)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    const next = new URL(url);
    next.searchParams.set('$skiptoken', first?.id ?? '');
    return json(200, { value: first ? [{ ...first, id: getId(first) }] : [], '@odata.nextLink': more && next.href });
  }
}
