import { assembleAudit } from '../core/audit/report.ts';
import { assembleSweep, type SweepReport } from '../core/sweep/result.ts';
import type { DaemonStatus } from '../core/sweep/status.ts';
import { describeUnreachedTarget } from '../engine/audit.ts';
import { renderAuditHtml } from '../report/audit/html.ts';
import { Markup } from '../report/html/markup.ts';
import { toJson } from '../report/plain.ts';
import { type DaemonView, renderSweepHtml } from '../report/sweep/html.ts';
import { renderDaemonBanner, renderStatusSections } from '../report/sweep/status.ts';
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
  getStatus(): DaemonStatus;
  getSchedule(): Pick<DaemonView, 'scheduled' | 'unread'>;
  /** Returns why the daemon is not ready, or undefined if it is ready. */
  getUnreadyReason(): string | undefined;
}

const HTML = 'text/html; charset=utf-8';
const JSON_TYPE = 'application/json';
/** Placeholders in the cached audit page. Text from a cloud is escaped, so it can never contain them. */
const BANNER_SLOT = '<!--banner-->';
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
  const renderAudit = ({ passes, report }: Snapshot): string => {
    const swept = new Set(passes.map(({ target }) => target.name));
    const audited = new Set(passes.flatMap(({ target, audit }) => (audit ? target.name : [])));
    // A target without an audit is reported as a failed listing, or the page would look as if nothing had leaked there.
    const unaudited = status.getStatus().targets.flatMap((target) => {
      const { name, state, problem = 'its first pass has not finished' } = target;
      const isMissing = !audited.has(name) && (swept.has(name) ? state !== 'ok' : state === 'waiting');
      return isMissing ? describeUnreachedTarget(target, problem) : [];
    });
    const parts = [...passes.flatMap((pass) => pass.audit ?? []), ...unaudited];
    const slots = { banner: new Markup(BANNER_SLOT), status: new Markup(STATUS_SLOT) };
    return renderAuditHtml(assembleAudit(parts, { now: Date.parse(report.generatedAt) }), slots);
  };
  const audit = cachePerSnapshot(renderAudit);
  const getSnapshot = (): Snapshot =>
    status.getSnapshot() ?? { passes: [], report: assembleSweep([], true, Date.now()) };
  const renderSweepPage = (): Reply => {
    const { report, passes } = getSnapshot();
    const orphans = passes.flatMap((pass) => pass.audit?.orphans ?? []);
    return { type: HTML, body: renderSweepHtml(report, { ...status.getStatus(), ...status.getSchedule(), orphans }) };
  };
  const renderAuditPage = (): Reply => {
    const current = status.getStatus();
    const body = audit(getSnapshot())
      .replace(BANNER_SLOT, () => renderDaemonBanner(current, 'audit').text)
      .replace(STATUS_SLOT, () => renderStatusSections(current.targets).text);
    return { type: HTML, body };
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
      () => ({ type: JSON_TYPE, body: toJson({ schemaVersion: 1, type: 'status', ...status.getStatus() }) }),
    ],
    ['/metrics', async () => ({ type: status.metrics.contentType, body: await status.metrics.text() })],
    ['/healthz', () => ({ body: 'ok\n' })],
    ['/readyz', renderReadiness],
  ]);
}
