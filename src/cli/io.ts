import type { Readable, Writable } from 'node:stream';
import type { ProviderEntry } from '../plugin/index.ts';

export type Output = Writable & { isTTY?: boolean; columns?: number };

/** Everything that the command line touches outside itself, so that tests and the demo can run it in-process. */
export interface Io {
  env: Readonly<Record<string, string | undefined>>;
  cwd: string;
  stdin: Readable & { isTTY?: boolean };
  stdout: Output;
  stderr: Output;
  /** Aborts on SIGINT and SIGTERM. */
  signal: AbortSignal;
  providers: readonly ProviderEntry[];
  demos: Readonly<Record<string, () => Promise<Demo>>>;
}

/** A running simulated cloud that holds a dead cluster beside a live one. */
export interface Demo {
  /** One sentence that sets the scene. */
  story: string;
  cluster: string;
  /** The live one, which has orphans. */
  running?: { cluster: string; kubeconfig?: string };
  /** The whole environment, and the flags, that point a command at it. */
  env: Record<string, string>;
  flags: string[];
  close(): Promise<void>;
}
