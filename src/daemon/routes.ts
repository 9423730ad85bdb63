import { assembleAudit } from '../core/audit/report.ts';
import type { SweepReport } from '../core/sweep/result.ts';
import { auditHtml } from '../report/audit/html.ts';
import { toJson } from '../report/plain.ts';
import { sweepHtml } from '../report/sweep/html.ts';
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
  /** Why it is not ready, if it is not. */
  unready(): string | undefined;
}

const HTML = 'text/html; charset=utf-8';

export function routesOf(status: Status): Routes {
  /** A large page is costly, so it is made once for a snapshot, and only if someone asks. */
  const page = (type: string, render: (snapshot: Snapshot) => string): (() => Answer) => {
    const made = new WeakMap<Snapshot, string>();
    return () => {
      const snapshot = status.snapshot();
      if (!snapshot) return { status: 503, body: 'the first scan has not ended\n' };
      const body = made.get(snapshot) ?? render(snapshot);
      made.set(snapshot, body);
      return { type, body };
    };
  };
  const audit = ({ passes, report }: Snapshot): string => {
    const parts = passes.flatMap((pass) => pass.audit ?? []);
    // An audit of no target would read as a clean one.
    if (!parts.length) return sweepHtml(report);
    return auditHtml(assembleAudit(parts, { now: Date.parse(report.generatedAt) }));
  };
  const ready = (): Answer => {
    const reason = status.unready();
    return { status: reason ? 503 : 200, body: `${reason ?? 'ok'}\n` };
  };
  return new Map<string, () => Answer | Promise<Answer>>([
    ['/', page(HTML, ({ report }) => sweepHtml(report, 'report'))],
    ['/report', page(HTML, audit)],
    ['/sweep.json', page('application/json', ({ report }) => toJson(report))],
    ['/metrics', async () => ({ type: status.metrics.contentType, body: await status.metrics.text() })],
    ['/healthz', () => ({ body: 'ok\n' })],
    ['/readyz', ready],
  ]);
}
