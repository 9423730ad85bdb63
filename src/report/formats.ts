// Chooses the renderer for a report and a format. The CSV, Markdown and HTML renderers are loaded only when needed.
import type { AuditReport } from '../core/audit/types.ts';
import type { Report } from '../core/reports/model.ts';
import { renderAuditText } from './audit/text.ts';
import type { Format } from './format-names.ts';
import { toReleasedJson } from './json.ts';
import type { Layout } from './layout.ts';
import { toJsonChunks, toJson } from './plain.ts';
import { renderText } from './plan/text.ts';

type Renderers<Report> = Readonly<Record<Format, (report: Report, layout: Layout) => string | Promise<string>>>;

const AUDIT_RENDERERS: Renderers<AuditReport> = {
  text: renderAuditText,
  json: toJson,
  csv: async (report) => (await import('./csv.ts')).renderAuditCsv(report),
  markdown: async (report) => (await import('./markdown.ts')).renderAuditMarkdown(report),
  html: async (report) => (await import('./audit/html.ts')).renderAuditHtml(report),
};

const RUN_RENDERERS: Renderers<Report> = {
  text: renderText,
  json: (report) => toJson(toReleasedJson(report)),
  csv: async (report) => (await import('./csv.ts')).renderCsv(report),
  markdown: async (report) => (await import('./markdown.ts')).renderMarkdown(report),
  html: async (report) => (await import('./plan/html.ts')).renderHtml(report),
};

/** Like `render`, but returns JSON in chunks, because a report's JSON can take more memory than the scan itself. */
export async function renderChunks(
  report: AuditReport | Report,
  format: Format,
  layout?: Layout,
): Promise<Iterable<string>> {
  if (format !== 'json') return [await render(report, format, layout)];
  return toJsonChunks(report.type === 'audit' ? report : toReleasedJson(report));
}

/** Renders an audit, a plan or a result in the given format. */
export async function render(report: AuditReport | Report, format: Format, layout: Layout = {}): Promise<string> {
  return report.type === 'audit' ? AUDIT_RENDERERS[format](report, layout) : RUN_RENDERERS[format](report, layout);
}
