import type { Host, Http, HttpReply, HttpRequest, TlsOptions } from 'cloudreap/plugin';

export interface Login {
  url: URL;
  username: string;
  password: string;
  tls: TlsOptions;
}

/** The address, login and HTTP client of one vCenter. */
export class Endpoint {
  readonly login: Login;
  /** The vCenter's host name, with the port unless that is the default. */
  readonly name: string;
  readonly hide: Host['hide'];
  readonly #http: Http;

  constructor(login: Login, host: Host) {
    this.login = login;
    this.name = login.url.host;
    this.hide = (secret) => host.hide(secret);
    this.#http = host.http(login.tls);
  }

  request(path: string, request: Omit<HttpRequest, 'url'>): Promise<HttpReply> {
    return this.#http.request({ ...request, url: this.login.url.origin + path, lane: this.name });
  }
}
