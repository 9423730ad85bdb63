// The frame that all HTML reports share, and their small tables.
import { createHash } from 'node:crypto';
import type { Table } from '../rows.ts';
import { formatNotes } from '../wording.ts';
import { type Content, Markup, markup } from './markup.ts';
import { SCRIPT } from './script.ts';
import { STYLE } from './style.ts';

/** A cell of up to this many characters, such as a time, stays on one line. */
const MAX_UNWRAPPED_LENGTH = 22;
/** A table with more rows than this scrolls, so its heading gives the number of rows. */
const ROWS_IN_VIEW = 8;

const formatHashSource = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** The page may run its own script and style, and load nothing. A server can send this as a header too. */
export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  `script-src ${formatHashSource(SCRIPT)}`,
  `style-src ${formatHashSource(STYLE)}`,
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

export interface Total {
  label: string;
  value: number | string;
  /** Highlights the value when it is not zero. */
  alarming?: boolean;
  /** Something could not be read, so the true value may be higher. */
  isPartial?: boolean;
}

export interface Page {
  title: string;
  /** The title without the target, which `byline` names. */
  heading: string;
  byline: string;
  /** Shown above the summary. */
  banner?: Content;
  summary: string;
  mood: 'good' | 'warn' | 'bad';
  notes: readonly string[];
  /** Shown above the totals. */
  lead?: Content;
  totals: readonly Total[];
  /** Set for a page without a resource table, which needs no script. */
  isStatic?: boolean;
  sections: Content;
}

export function renderPage({
  title,
  heading,
  byline,
  banner,
  summary,
  mood,
  notes,
  lead,
  totals,
  isStatic,
  sections,
}: Page): string {
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Markup(CONTENT_SECURITY_POLICY)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${new Markup(STYLE)}</style>
</head>
<body>
<a class="skip" href="#resources">Skip to the resources</a>
<main>
<header><h1>${heading}</h1><p class="hint">${byline}</p>${banner}
<p class="summary ${mood}">${summary}</p>${formatNotes(notes).map((note) => markup`<p class="note${note.startsWith('Warning') && ' warn'}">${note}</p>`)}</header>
${lead}<dl id="totals">${totals.map(renderTotal)}</dl>
${sections}
</main>
${!isStatic && markup`<script>${new Markup(SCRIPT)}</script>`}
</body>
</html>
`.text;
}

function renderTotal({ label, value, alarming, isPartial }: Total): Markup {
  const number = value.toLocaleString('en-US');
  const lowerBound = value ? `${number}+` : 'unknown';
  return markup`<div class="${alarming && value ? 'alarm' : 'total'}"><dt>${label}</dt><dd>${isPartial ? lowerBound : number}</dd></div>`;
}

/** A browser would break a line after a hyphen, and a flag that is split looks like two. */
export function renderCommand(command: string): Markup {
  const words = command
    .split(/(?<= )(--[a-z-]+)/)
    .map((part, index) => (index % 2 ? markup`<span class="item">${part}</span>` : part));
  return markup`<code>${words}</code>`;
}

/** Renders a small table, or nothing if it has no rows. `renderCell` can add markup to a cell. */
export function renderTableSection(
  id: string,
  { title, head, rows }: Table,
  renderCell: (text: string, column: string, row: number) => Content = (text) => text,
): Content {
  if (!rows.length) return undefined;
  const lines = rows.map((cells, row) => {
    const rendered = cells.map((text, index) => {
      const brief = text.length <= MAX_UNWRAPPED_LENGTH && markup` class="brief"`;
      return markup`<td data-label="${head[index]}"${brief}>${renderCell(text, head[index] ?? '', row)}</td>`;
    });
    return markup`<tr>${rendered}</tr>\n`;
  });
  const rowCount = rows.length > ROWS_IN_VIEW && markup` <span class="hint">${rows.length} rows</span>`;
  const headings = head.map((name) => markup`<th scope="col">${name}</th>`);
  return markup`<section id="${id}"><h2>${title}${rowCount}</h2><div class="scroll short" tabindex="0" role="group" aria-label="${title}"><table><thead><tr>${headings}</tr></thead><tbody>${lines}</tbody></table></div></section>\n`;
}
