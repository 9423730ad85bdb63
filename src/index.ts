// Everything here is public, and docs/extending.md lists it. The provider contract alone is `cloudreap/plugin`.
export { type ClusterOptions, type Connection, type ConnectOptions, connect, type Limit } from './connection.ts';
export type { AuditReport } from './core/audit/types.ts';
export type { KeepRule } from './core/keep.ts';
export type { ClusterReport, Outcome, ResourceReport, State, TargetReport } from './core/report/describe.ts';
export type { Verdict } from './core/ownership/verdict.ts';
export type { DestroyEvent } from './engine/execute/rounds.ts';
export * from './plugin/index.ts';
