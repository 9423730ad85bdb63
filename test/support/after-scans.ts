import type { Kind, ProviderEntry } from '../../src/plugin/index.ts';

/** The same provider, but `act` runs at the end of each scan, and is awaited before the engine sees it. */
export function afterScans(entry: ProviderEntry, act: () => unknown, wrap = (kind: Kind) => kind): ProviderEntry {
  return {
    ...entry,
    async load() {
      const provider = await entry.load();
      const connect = async (request, host) => {
        const session = await provider.connect(request, host);
        const scan = (scanRequest) => session.scan(scanRequest).finally(act);
        return { ...session, scan, kinds: session.kinds.map(wrap) };
      };
      return { ...provider, connect };
    },
  };
}
