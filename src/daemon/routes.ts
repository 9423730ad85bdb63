import { assembleAudit } from '../core/audit/report.ts';
import { assembleSweep, type SweepReport } from '../core/sweep/result.ts';
import type { TargetStatus } from '../core/sweep/status.ts';
import { unreachedTarget } from '../engine/audit.ts';
import { auditHtml } from '../report/audit/html.ts';
import { Markup } from '../report/html/markup.ts';
import { toJson } from '../report/plain.ts';
import { sweepHtml } from '../report/sweep/html.ts';
import { statusSections } from '../report/sweep/status.ts';
import type { Metrics } from '../sweeper/metrics.ts';
import type { TargetPass } from '../sweeper/sweeper.ts';
import type { Answer, Routes } from './server.ts';

/** Each target's latest pass. A new one replaces it whenever a target is done. */
export interface Snapshot {
  report: SweepReport;
  passes: readonly TargetPass[];
}

export interface Status {
  metrics: Metrics;
  snapshot(): Snapshot | undefined;
  targets(): TargetStatus[];
  /** Why it is not ready, if it is not. */
  unready(): string | undefined;
}

const HTML = 'text/html; charset=utf-8';
const JSON_TYPE = 'application/json';
/** No escaped text can hold it. */
const STATUS_SLOT = '<!--status-->';

export function routesOf(status: Status): Routes {
  /** A large answer is costly, so it is made once for a snapshot, and only if someone asks. */
  const once = (render: (snapshot: Snapshot) => string): ((snapshot: Snapshot) => string) => {
    const made = new WeakMap<Snapshot, string>();
    return (snapshot) => {
      if (!made.has(snapshot)) made.set(snapshot, render(snapshot));
      return made.get(snapshot) as string;
    };
  };
  const sweepJson = once(({ report }) => toJson(report));
  const audit = once(({ passes, report }) => {
    const waiting = status.targets().filter(({ state }) => state === 'waiting');
    const parts = [
      ...passes.flatMap((pass) => pass.audit ?? []),
      ...waiting.map((target) => unreachedTarget(target, 'its first pass has not ended')),
    ];
    return auditHtml(assembleAudit(parts, { now: Date.parse(report.generatedAt) }), new Markup(STATUS_SLOT));
  });
  const sweepPage = (): Answer => {
    const report = status.snapshot()?.report ?? assembleSweep([], true, Date.now());
    return { type: HTML, body: sweepHtml(report, status.targets()) };
  };
  const auditPage = (): Answer => {
    const snapshot = status.snapshot();
    // An audit of no target would read as a clean one.
    if (!snapshot?.passes.some((pass) => pass.audit)) return sweepPage();
    return { type: HTML, body: audit(snapshot).replace(STATUS_SLOT, () => statusSections(status.targets()).text) };
  };
  const latest = (): Answer => {
    const snapshot = status.snapshot();
    return snapshot
      ? { type: JSON_TYPE, body: sweepJson(snapshot) }
      : { status: 503, body: 'the first scan has not ended\n' };
  };
  const ready = (): Answer => {
    const reason = status.unready();
    return { status: reason ? 503 : 200, body: `${reason ?? 'ok'}\n` };
  };
  return new Map<string, () => Answer | Promise<Answer>>([
    ['/', sweepPage],
    ['/report', auditPage],
    ['/sweep.json', latest],
    [
      '/status.json',
      () => ({ type: JSON_TYPE, body: toJson({ schemaVersion: 1, type: 'status', targets: status.targets() }) }),
    ],
    ['/metrics', async () => ({ type: status.metrics.contentType, body: await status.metrics.text() })],
    ['/healthz', () => ({ body: 'ok\n' })],
    ['/readyz', ready],
  ]);
}
