import { assembleAudit } from '../core/audit/report.ts';
import { assembleSweep, type SweepReport } from '../core/sweep/result.ts';
import type { TargetStatus } from '../core/sweep/status.ts';
import { describeUnreachedTarget } from '../engine/audit.ts';
import { renderAuditHtml } from '../report/audit/html.ts';
import { Markup } from '../report/html/markup.ts';
import { toJson } from '../report/plain.ts';
import { renderSweepHtml } from '../report/sweep/html.ts';
import { renderStatusSections } from '../report/sweep/status.ts';
import type { Metrics } from '../sweeper/metrics.ts';
import type { TargetPass } from '../sweeper/sweeper.ts';
import type { Reply, Routes } from './server.ts';

/** The latest pass of each target. The daemon replaces the snapshot whenever a pass ends. */
export interface Snapshot {
  report: SweepReport;
  passes: readonly TargetPass[];
}

export interface Status {
  metrics: Metrics;
  getSnapshot(): Snapshot | undefined;
  listTargets(): TargetStatus[];
  /** Returns why the daemon is not ready, or undefined if it is ready. */
  getUnreadyReason(): string | undefined;
}

const HTML = 'text/html; charset=utf-8';
const JSON_TYPE = 'application/json';
/** A placeholder in the cached audit page. Text from a cloud is escaped, so it can never contain this. */
const STATUS_SLOT = '<!--status-->';

export function createRoutes(status: Status): Routes {
  /** A large page is expensive, so it is rendered on demand, and at most once for each snapshot. */
  const cachePerSnapshot = (render: (snapshot: Snapshot) => string): ((snapshot: Snapshot) => string) => {
    const cache = new WeakMap<Snapshot, string>();
    return (snapshot) => {
      if (!cache.has(snapshot)) cache.set(snapshot, render(snapshot));
      return cache.get(snapshot) as string;
    };
  };
  const sweepJson = cachePerSnapshot(({ report }) => toJson(report));
  const audit = cachePerSnapshot(({ passes, report }) => {
    const waiting = status.listTargets().filter(({ state }) => state === 'waiting');
    const parts = [
      ...passes.flatMap((pass) => pass.audit ?? []),
      ...waiting.map((target) => describeUnreachedTarget(target, 'its first pass has not finished')),
    ];
    return renderAuditHtml(assembleAudit(parts, { now: Date.parse(report.generatedAt) }), new Markup(STATUS_SLOT));
  });
  const renderSweepPage = (): Reply => {
    const report = status.getSnapshot()?.report ?? assembleSweep([], true, Date.now());
    return { type: HTML, body: renderSweepHtml(report, status.listTargets()) };
  };
  const renderAuditPage = (): Reply => {
    const snapshot = status.getSnapshot();
    // An audit page without any target would look as if nothing had leaked.
    if (!snapshot?.passes.some((pass) => pass.audit)) return renderSweepPage();
    return {
      type: HTML,
      body: audit(snapshot).replace(STATUS_SLOT, () => renderStatusSections(status.listTargets()).text),
    };
  };
  const renderSweepJson = (): Reply => {
    const snapshot = status.getSnapshot();
    return snapshot
      ? { type: JSON_TYPE, body: sweepJson(snapshot) }
      : { status: 503, body: 'the first scan has not finished\n' };
  };
  const renderReadiness = (): Reply => {
    const reason = status.getUnreadyReason();
    return { status: reason ? 503 : 200, body: `${reason ?? 'ok'}\n` };
  };
  return new Map<string, () => Reply | Promise<Reply>>([
    ['/', renderSweepPage],
    ['/report', renderAuditPage],
    ['/sweep.json', renderSweepJson],
    [
      '/status.json',
      () => ({ type: JSON_TYPE, body: toJson({ schemaVersion: 1, type: 'status', targets: status.listTargets() }) }),
    ],
    ['/metrics', async () => ({ type: status.metrics.contentType, body: await status.metrics.text() })],
    ['/healthz', () => ({ body: 'ok\n' })],
    ['/readyz', renderReadiness],
  ]);
}
