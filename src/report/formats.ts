import type { AuditReport } from '../core/audit/types.ts';
import type { RemovalReport } from '../core/prune/report.ts';
import { auditText } from './audit/text.ts';
import type { Format } from './format-names.ts';
import { jsonPieces, toJson } from './plain.ts';
import { removalText } from './plan/text.ts';

type Renderers<Report> = Readonly<Record<Format, (report: Report) => string | Promise<string>>>;

const AUDIT: Renderers<AuditReport> = {
  text: auditText,
  json: toJson,
  csv: async (report) => (await import('./csv.ts')).auditCsv(report),
  markdown: async (report) => (await import('./markdown.ts')).auditMarkdown(report),
  html: async (report) => (await import('./audit/html.ts')).auditHtml(report),
};

const CLUSTER: Renderers<RemovalReport> = {
  text: removalText,
  json: toJson,
  csv: async (report) => (await import('./csv.ts')).clusterCsv(report),
  markdown: async (report) => (await import('./markdown.ts')).clusterMarkdown(report),
  html: async (report) => (await import('./plan/html.ts')).clusterHtml(report),
};

/** The same as `render`, in pieces where the format allows it: an audit's JSON can be larger than its scan. */
export async function renderPieces(report: AuditReport, format: Format): Promise<Iterable<string>> {
  return format === 'json' ? jsonPieces(report) : [await render(report, format)];
}

/** An audit, plan or result in any format. */
export async function render(report: AuditReport | RemovalReport, format: Format): Promise<string> {
  return report.type === 'audit' ? AUDIT[format](report) : CLUSTER[format](report);
}
