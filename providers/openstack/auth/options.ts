import { isRecord, UsageError } from 'cloudreap/plugin';

/** One setting, with a function that says where it was written. */
interface Option {
  value: unknown;
  where: () => string;
}

/** Says where the value at the end of these keys was written. */
export type Locate = (keys: readonly string[]) => string;

const OLDER_NAMES = new Map([
  ['tenant_id', 'project_id'],
  ['tenant_name', 'project_name'],
  ['user_name', 'username'],
  ['auth_token', 'token'],
  ['ca_cert', 'cacert'],
  ['default_domain_id', 'default_domain'],
]);

export function normaliseKey(key: string): string {
  return key.toLowerCase().replaceAll('-', '_');
}

/** The settings of one login, flattened: `auth.password`, a top-level `password` and `OS_PASSWORD` are one key. */
export class Options {
  readonly #byKey: ReadonlyMap<string, Option>;

  constructor(entries: Iterable<readonly [string, Option]> = []) {
    this.#byKey = new Map(entries);
  }

  static fromEntry(entry: unknown, locate: Locate): Options {
    if (entry === null || entry === undefined) return new Options();
    if (!isRecord(entry)) throw new UsageError(`${locate([])}: expected keys and values here`);
    const byKey = new Map<string, Option>();
    for (const [written, value] of Object.entries(entry)) {
      const key = normaliseKey(written);
      if (value === null || value === '') continue;
      if (byKey.has(key))
        throw new UsageError(`${locate([written])}: ${key} is set twice with different spellings. Remove one of them`);
      byKey.set(key, { value, where: () => locate([written]) });
    }
    for (const [older, key] of OLDER_NAMES) {
      const option = byKey.get(older);
      if (option && !byKey.has(key)) byKey.set(key, option);
    }
    const endpointType = byKey.get('endpoint_type');
    if (endpointType) byKey.set('interface', endpointType);
    const auth = Object.keys(entry).find((key) => normaliseKey(key) === 'auth');
    const own = new Options(byKey);
    return auth === undefined
      ? own
      : own.overrideWith(Options.fromEntry(entry[auth], (keys) => locate([auth, ...keys])));
  }

  static fromEnv(env: Readonly<Record<string, string | undefined>>): Options {
    const variables = Object.entries(env).filter(
      ([name, value]) => /^OS_[A-Z_]+$/.test(name) && name !== 'OS_AUTH' && value,
    );
    // An openrc with CRLF line ends leaves a carriage return on every value.
    const entry = Object.fromEntries(variables.map(([name, value]) => [name.slice(3), value?.replace(/\r$/, '')]));
    return Options.fromEntry(entry, ([key]) => `OS_${key}`);
  }

  /** Returns a copy in which `others` override these options. */
  overrideWith(others: Options): Options {
    return new Options([...this.#byKey, ...others.#byKey]);
  }

  pick(keys: readonly string[]): Options {
    return new Options([...this.#byKey].filter(([key]) => keys.includes(key)));
  }

  with(key: string, value: string, where: string): Options {
    return new Options([...this.#byKey, [key, { value, where: () => where }]]);
  }

  keys(): string[] {
    return [...this.#byKey.keys()];
  }

  raw(key: string): unknown {
    return this.#byKey.get(key)?.value;
  }

  /** The error names the key and never the value, which may be a secret. */
  createError(key: string, cause: string): UsageError {
    return new UsageError(`${this.#byKey.get(key)?.where()}: ${key} ${cause}`);
  }

  /** Returns the value as text. It is trimmed unless it is a secret, in which spaces may matter. */
  text(key: string): string | undefined {
    const value = this.raw(key);
    if (value === undefined) return undefined;
    if (typeof value === 'string') return /(password|secret)$/.test(key) ? value : value.trim();
    throw this.createError(key, 'must be a string. Put it in quotes if it starts with "{" or "["');
  }

  flag(key: string): boolean | undefined {
    const value = this.text(key);
    if (value === undefined) return undefined;
    if (/^(true|yes|y|on|1)$/i.test(value)) return true;
    if (/^(false|no|n|off|0)$/i.test(value)) return false;
    throw this.createError(key, 'must be true or false');
  }

  /** Returns the value as an HTTP URL, with placeholders such as `{region_name}` replaced by other options. */
  url(key: string): string | undefined {
    const text = this.text(key)?.replace(/\{(\w+)\}/g, (_whole, name: string) => {
      const value = /password|secret|token/.test(name) ? undefined : this.text(name);
      if (value === undefined) throw this.createError(key, `uses {${name}}, which is not set`);
      return value;
    });
    if (text === undefined) return undefined;
    const url = /^https?:\/\/\S+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
    if (!url) throw this.createError(key, 'must be a URL that starts with https:// or http://');
    if (url.username || url.password) throw this.createError(key, 'must not contain a user name or password');
    return text;
  }
}
