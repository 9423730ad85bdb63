import type { Kind, ProviderEntry } from '../../src/plugin/index.ts';

/** The same provider, but `act` runs at the end of each scan, before the engine has seen it, and is awaited. */
export function afterScans(
  entry: ProviderEntry,
  act: (startedAt: number) => unknown,
  wrap = (kind: Kind) => kind,
): ProviderEntry {
  return {
    ...entry,
    async load() {
      const provider = await entry.load();
      const connect = async (request, host) => {
        const session = await provider.connect(request, host);
        const scan = async (scanRequest) => {
          const startedAt = Date.now();
          try {
            return await session.scan(scanRequest);
          } finally {
            await act(startedAt);
          }
        };
        return { ...session, scan, kinds: session.kinds.map(wrap) };
      };
      return { ...provider, connect };
    },
  };
}
