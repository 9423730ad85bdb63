// Everything here is public, and docs/extending.md lists it. The provider contract alone is `cloudreap/plugin`.
import { providers } from '../providers/index.ts';
import { type Connection, openConnection } from './library/connection.ts';
import type { ConnectOptions } from './library/options.ts';

export type { AuditReport } from './core/audit/types.ts';
export type { KeepRule } from './core/keep.ts';
export type { Verdict } from './core/ownership/verdict.ts';
export type { ResourceReport, State, TargetReport } from './core/reports/fields.ts';
export type {
  BatchReport,
  ClusterReport,
  Outcome,
  ProtectionReport,
  PruneReport,
  PurgeReport,
  RepairReport,
} from './core/reports/released.ts';
export type { DestroyEvent } from './engine/execute/events.ts';
export type { Connection } from './library/connection.ts';
export type {
  ApplyOptions,
  AuditOptions,
  BatchOptions,
  ClusterOptions,
  ConnectOptions,
  ExtendOptions,
  Limit,
  ProtectOptions,
  PruneOptions,
  PurgeOptions,
  RepairOptions,
  TagOptions,
} from './library/options.ts';
export * from './plugin/index.ts';

/** Logs in. It rejects with a `UsageError` that says what to check. */
export function connect(options: ConnectOptions): Promise<Connection> {
  return openConnection(options, providers);
}
