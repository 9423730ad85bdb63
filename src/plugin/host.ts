/** What the program hands to a provider: the network, files, the environment and a log. */
export interface Host {
  env: Readonly<Record<string, string | undefined>>;
  log: Log;
  /** An HTTP client whose every request passes `send`. It follows no redirect and honours the proxy variables. */
  http(options?: HttpOptions): Http;
  /**
   * The limiter and retries, for a provider that brings its own transport. `attempt` is called once for each try.
   * Throttling replies, server errors and cut connections are retried; the last reply is returned whatever its status.
   */
  send<Reply extends ReplyHead>(options: SendOptions, attempt: (signal: AbortSignal) => Promise<Reply>): Promise<Reply>;
  /** Makes a path absolute, expanding `~`. Throws a `UsageError` if it is a file's content; see `checkPath`. */
  resolvePath(path: string): string;
  /** By path, a login's files that are on no disk, such as a Secret's. `readText` and `readDocument` read them too. */
  files?: ReadonlyMap<string, Uint8Array>;
  /** Reads text in any encoding that people save. Throws a `UsageError` that names the file. */
  readText(path: string): Promise<string>;
  /**
   * Reads YAML or JSON. Scalars come back as the text that was written, so `012345` survives and `true` is `'true'`;
   * only null is null. Throws a `UsageError` that names the file and line, and quotes none of it.
   */
  readDocument(path: string): Promise<unknown>;
  /** The file and line of a value inside something that `readDocument` gave, for an error message. */
  locate(container: unknown, keys: readonly PropertyKey[]): string | undefined;
  /** Registers a secret, so that it is blanked wherever it would be printed. */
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
  cert?: string;
  key?: string;
  insecure?: boolean;
  /** The name to expect in the server's certificate, where it is not the URL's. */
  serverName?: string;
  /** A SHA-1 or SHA-256 fingerprint in hex. The server's certificate must match it, and then needs no CA. */
  thumbprint?: string;
}

export interface HttpOptions extends TlsOptions {
  /** The variables that may name the proxy, in lower case, where they are not the one for the URL's scheme. */
  proxyVariables?: readonly string[];
}

export interface ReplyHead {
  status: number;
  /** Names are in lower case. */
  headers: Readonly<Record<string, string | undefined>>;
}

export interface SendOptions {
  /** The rate-limit bucket. */
  service: string;
  /** For a service with several independent servers: each lane has the service's limits to itself. */
  lane?: string;
  /** The server's origin. Targets that name the same one share its limits. `http` fills it in. */
  endpoint?: string;
  signal: AbortSignal;
  /** Names the request in logs and errors. It must hold no secret. */
  label?: string;
  /** The limit for one try, reply included. */
  timeoutMs?: number;
  /** A reply that is an answer although its status asks for a retry, such as a SOAP fault. It slows nothing down. */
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
