import { UsageError } from '../plugin/index.ts';

/** Reads `--listen [HOST:]PORT`. */
export function parseListenAddress({ listen }: { listen?: string }): { host?: string; port?: number } {
  if (listen === undefined) return {};
  const [, host, port] = /^(?:\[?([^\s[\]]+?)\]?:)?(\d{1,5})$/.exec(listen) ?? [];
  if (!(Number(port) <= 65_535))
    throw new UsageError(`--listen ${listen} is not a valid address. Give PORT or HOST:PORT`);
  return { ...(host && { host }), port: Number(port) };
}
