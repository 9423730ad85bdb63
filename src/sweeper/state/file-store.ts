import { mkdir, readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import type { DocumentName, Documents } from '../../engine/guards/sweep-state.ts';
import { writeAtomically } from '../../files/write-atomically.ts';
import { hasCode, messageOf, sleep, startLifetime, UsageError } from '../../plugin/index.ts';
import type { StateStore, TargetLock } from './types.ts';

const STALE_MS = 15_000;
const REFRESH_MS = 1000;
const RETRY_MS = 250;
const FOLDERS = { state: 'targets', preserved: 'preserved' } as const;

/** One JSON file and one lock for each target. */
export class FileStore implements StateStore {
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  /**
   * If the lock is being refreshed, another sweep holds it. If not, its holder has died, and this waits for it to go
   * stale.
   */
  async take(target: string, signal: AbortSignal): Promise<TargetLock | string> {
    const path = this.#getPath(target, 'state');
    const held = startLifetime();
    const onCompromised = (error: Error): void => held.end(new Error(`the lock on ${path} was lost: ${error.message}`));
    const refreshes = new Set<number>();
    const deadline = performance.now() + STALE_MS + 2 * REFRESH_MS;
    // A new lock is touched once while it is created, so only a third distinct mtime proves that its holder is alive.
    while (refreshes.size < 3 && performance.now() < deadline) {
      try {
        await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        const unlock = await lock(path, { realpath: false, stale: STALE_MS, update: REFRESH_MS, onCompromised });
        const release = async (): Promise<void> => (held.signal.aborted ? undefined : unlock());
        return { documents: this.peek(target, held.signal), signal: held.signal, release };
      } catch (error) {
        if (!hasCode(error, 'ELOCKED'))
          throw new UsageError(`cannot store the sweep's state in ${this.#dir}: ${messageOf(error)}`);
      }
      refreshes.add((await stat(`${path}.lock`).catch(() => undefined))?.mtimeMs ?? 0);
      await sleep(RETRY_MS, signal);
    }
    return `another sweep is running, and has the lock ${path}.lock`;
  }

  peek(target: string, signal: AbortSignal): Documents {
    const where = (name: DocumentName): string => this.#getPath(target, name);
    return {
      where,
      read: (name) =>
        readFile(where(name), 'utf8').catch((error: unknown) => {
          if (hasCode(error, 'ENOENT')) return undefined;
          throw new Error(`cannot read ${where(name)}: ${messageOf(error)}`);
        }),
      async write(name, text): Promise<void> {
        signal.throwIfAborted();
        await mkdir(dirname(where(name)), { recursive: true, mode: 0o700 });
        await writeAtomically(where(name), text);
      },
    };
  }

  async close(): Promise<void> {}

  #getPath(target: string, name: DocumentName): string {
    return join(this.#dir, FOLDERS[name], `${target}.json`);
  }
}
