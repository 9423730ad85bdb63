import type { Readable, Writable } from 'node:stream';
import type { ProviderEntry } from '../plugin/index.ts';

export type Output = Writable & { isTTY?: boolean; columns?: number };

/** Everything that the command line touches outside itself, so that tests and the demo can run it in-process. */
export interface Io {
  env: Readonly<Record<string, string | undefined>>;
  cwd: string;
  stdin: Readable & { isTTY?: boolean };
  stdout: Output;
  /** Whether stdout is a regular file. */
  printsToFile?: boolean;
  stderr: Output;
  /** Aborts on SIGINT and SIGTERM. */
  signal: AbortSignal;
  providers: readonly ProviderEntry[];
  demos: Readonly<Record<string, () => Promise<Demo>>>;
}

/** A running simulated cloud that holds the leftovers of a deleted cluster beside a running cluster. */
export interface Demo {
  /** One sentence that introduces the demo. */
  story: string;
  cluster: string;
  /** The complete environment that points a command at the simulator, together with `flags`. */
  env: Record<string, string>;
  flags: string[];
  close(): Promise<void>;
}
