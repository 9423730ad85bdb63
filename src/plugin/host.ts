/** What cloudreap gives a provider: access to the network, files, the environment and a log. */
export interface Host {
  env: Readonly<Record<string, string | undefined>>;
  log: Log;
  /**
   * Creates an HTTP client with the rate limits and retries of `send`. It honours the proxy variables, and does not
   * follow redirects.
   */
  http(options?: HttpOptions): Http;
  /**
   * Applies the rate limits and retries, for a provider that has its own HTTP client. `attempt` is called once for each
   * try. Throttling responses, server errors and broken connections are retried. The last response is returned whatever
   * its status.
   */
  send<Reply extends ReplyHead>(options: SendOptions, attempt: (signal: AbortSignal) => Promise<Reply>): Promise<Reply>;
  /**
   * Makes a path absolute, expanding `~`. It throws a `UsageError` if given a file's content instead of a path; see
   * `checkPath`.
   */
  resolvePath(path: string): string;
  /**
   * Credential files that exist only in memory, such as those from a Kubernetes Secret, by path. `readText` and
   * `readDocument` read them like any other file.
   */
  files?: ReadonlyMap<string, Uint8Array>;
  /** Reads a text file in UTF-8 or UTF-16. On failure it throws a `UsageError` that names the file. */
  readText(path: string): Promise<string>;
  /**
   * Reads YAML or JSON. Scalars come back as the text that was written, so `012345` survives and `true` is `'true'`;
   * only null is null. Throws a `UsageError` that names the file and line, and quotes none of it.
   */
  readDocument(path: string): Promise<unknown>;
  /** Returns the file and line of a value inside a result of `readDocument`, for use in an error message. */
  locate(container: unknown, keys: readonly PropertyKey[]): string | undefined;
  /** Registers a secret, so that it is redacted from all output. */
  hide(secret: string | undefined): void;
  /**
   * Replaces the registered secrets in a text. Call it before you truncate a text, since half a secret would no longer
   * be recognised. `http` already does this for the body of an error response.
   */
  redact(text: string): string;
  /** Asks for a secret without echo. Absent when there is no terminal. */
  promptSecret?: (question: string) => Promise<string>;
}

export interface Log {
  debug(fields: object, message: string): void;
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

export interface TlsOptions {
  /** PEM certificates to trust beside the built-in ones. */
  ca?: string[];
  /** Trusts `ca` alone, if it is given. Loading the built-in CAs takes time and memory for each client. */
  trustsOnlyCa?: boolean;
  cert?: string;
  key?: string;
  insecure?: boolean;
  /** The name to expect in the server's certificate, where it is not the URL's. */
  serverName?: string;
  /** A SHA-1 or SHA-256 fingerprint in hex. The server's certificate must match it, and then needs no CA. */
  thumbprint?: string;
}

export interface HttpOptions extends TlsOptions {
  /** The environment variables to read the proxy from, in lower case. The default is the one for the URL's scheme. */
  proxyVariables?: readonly string[];
}

export interface ReplyHead {
  status: number;
  /** Names are in lower case. */
  headers: Readonly<Record<string, string | undefined>>;
}

export interface SendOptions {
  /** The key in `Provider.services` whose rate limits apply. */
  service: string;
  /** Set this if the service has several independent servers. Each lane is rate-limited separately. */
  lane?: string;
  /** The server's origin. Targets that name the same one share its limits. `http` fills it in. */
  endpoint?: string;
  signal: AbortSignal;
  /** Names the request in logs and errors. It must hold no secret. */
  label?: string;
  /** The timeout for one try, including reading the response. */
  timeoutMs?: number;
  /**
   * Returns true for a response that is a real answer although its status would cause a retry, such as a SOAP fault. It
   * is not retried, and does not count as throttling.
   */
  isFinal?(reply: ReplyHead): boolean;
  /** False for a request that must not be repeated once the server may have acted on it. */
  repeatable?: boolean;
}

export interface HttpRequest extends Omit<SendOptions, 'isFinal'> {
  method: string;
  url: string;
  headers?: Record<string, string>;
  body?: string;
  isFinal?(reply: HttpReply): boolean;
  /** Runs on each try's reply. Throwing a transient `CloudError`, as for HTML in place of JSON, causes a retry. */
  validate?(reply: HttpReply): void;
}

export interface HttpReply extends ReplyHead {
  body: string;
}

export interface Http {
  request(request: HttpRequest): Promise<HttpReply>;
}
