import { createHash } from 'node:crypto';
import type { Table } from '../rows.ts';
import { type Content, Markup, markup } from './markup.ts';
import { SCRIPT } from './script.ts';
import { STYLE } from './style.ts';

/** A cell of up to this many characters, such as a time, stays on one line. */
const MAX_UNWRAPPED_LENGTH = 22;
/** More rows than this scroll, so the heading says how many there are. */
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
  /** Draws the eye when the value is not zero. */
  alarming?: boolean;
}

export interface Page {
  title: string;
  /** The title without its place, which `byline` gives. */
  heading: string;
  byline: string;
  summary: string;
  mood: 'good' | 'warn' | 'bad';
  notes: readonly string[];
  /** What comes before the totals. */
  lead?: Content;
  totals: readonly Total[];
  /** It has no table of resources, and so no script. */
  isStatic?: boolean;
  sections: Content;
}

export function renderPage({
  title,
  heading,
  byline,
  summary,
  mood,
  notes,
  lead,
  totals,
  isStatic,
  sections,
}: Page): string {
  const tiles = totals.map(
    ({ label, value, alarming }) =>
      markup`<div class="${alarming && value ? 'alarm' : 'total'}"><dt>${label}</dt><dd>${value.toLocaleString('en-US')}</dd></div>`,
  );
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
<header><h1>${heading}</h1><p class="hint">${byline}</p>
<p class="summary ${mood}">${summary}</p>${notes.map((note) => markup`<p class="note">Note: ${note}</p>`)}</header>
${lead}<dl id="totals">${tiles}</dl>
${sections}
</main>
${!isStatic && markup`<script>${new Markup(SCRIPT)}</script>`}
</body>
</html>
`.text;
}

/** A small table, or nothing if it has no rows. `cell` may dress a cell up. */
export function renderTableSection(
  id: string,
  { title, head, rows }: Table,
  renderCell: (text: string, column: string, row: number) => Content = (text) => text,
): Content {
  if (!rows.length) return undefined;
  const lines = rows.map(
    (cells, row) =>
      markup`<tr>${cells.map((text, index) => markup`<td data-label="${head[index]}"${text.length <= MAX_UNWRAPPED_LENGTH && markup` class="brief"`}>${renderCell(text, head[index] ?? '', row)}</td>`)}</tr>\n`,
  );
  return markup`<section id="${id}"><h2>${title}${rows.length > ROWS_IN_VIEW && markup` <span class="hint">${rows.length} rows</span>`}</h2><div class="scroll short" tabindex="0" role="group" aria-label="${title}"><table><thead><tr>${head.map((name) => markup`<th scope="col">${name}</th>`)}</tr></thead><tbody>${lines}</tbody></table></div></section>\n`;
}
