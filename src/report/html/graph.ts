import type { Entry } from '../../core/reports/model.ts';
import { names } from '../text-layout.ts';
import { type GraphEdge, type GraphNode, buildGraph, type Tone } from './graph-model.ts';
import { type Content, type Markup, markup } from './markup.ts';

const [WIDTH, HEIGHT, COLUMN, ROW, MARGIN] = [184, 42, 232, 52, 4];
const LONGEST_LABEL = 24;
/** Colour alone does not mark a box. */
const TONE_WORDS: Readonly<Record<Tone, string>> = {
  blocker: 'blocker',
  blocked: 'blocked',
  leak: 'leak',
  owned: '',
  stays: 'stays',
};

export interface Picture {
  /** The element's id. */
  anchor: string;
  cluster: string;
  /** What stands beside its name while it is closed. */
  caption: Content;
  /** What stands below the graph. */
  footer?: Content;
  resources: readonly Entry[];
  leaks?: ReadonlySet<string>;
  open: boolean;
}

export function graphSection(pictures: readonly Picture[]): Content {
  if (!pictures.length) return undefined;
  return markup`<section id="graphs"><h2>Dependency graph${pictures.length > 1 && 's'}</h2>
<p class="hint">A destroy goes from left to right. A dashed arrow leads to what goes with its carrier, and a red one to what is held. Choose a box to list its resources.</p>
<svg class="defs" aria-hidden="true"><defs>${['order', 'holds'].map(arrowhead)}</defs></svg>
${pictures.map(picture)}</section>`;
}

function arrowhead(type: string): Markup {
  return markup`<marker id="to-${type}" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>`;
}

function picture({ anchor, cluster, caption, footer, resources, leaks = new Set(), open }: Picture): Markup {
  const { nodes, edges, collapsed } = buildGraph(resources, leaks);
  const width = Math.max(0, ...nodes.map(left)) + WIDTH + MARGIN;
  const height = Math.max(0, ...nodes.map(top)) + HEIGHT + MARGIN;
  return markup`<details id="${anchor}" data-cluster="${cluster}"${open && markup` open`}><summary><b>${cluster}</b> ${caption}${collapsed && markup` <span class="hint">· collapsed by kind</span>`}</summary>
<div class="scroll"><svg class="graph" role="group" aria-label="Dependencies of ${cluster}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${edges.map(arrow)}${nodes.map((node) => box(node, cluster))}</svg></div>${footer}</details>
`;
}

function left({ column }: GraphNode): number {
  return MARGIN + column * COLUMN;
}

function top({ row }: GraphNode): number {
  return MARGIN + row * ROW;
}

function arrow({ from, to, type }: GraphEdge): Markup {
  const [startY, endY] = [top(from) + HEIGHT / 2, top(to) + HEIGHT / 2];
  if (to.column <= from.column) {
    const [startX, endX] = [left(from), left(to) + WIDTH];
    return markup`<path class="edge ${type}" d="M${startX} ${startY + 10}L${endX} ${endY + 10}"/>`;
  }
  const [endX, gap] = [left(to), COLUMN - WIDTH];
  return markup`<path class="edge ${type}" d="M${left(from) + WIDTH} ${startY}H${endX - gap}C${endX - gap / 2} ${startY} ${endX - gap / 2} ${endY} ${endX} ${endY}"/>`;
}

function box(node: GraphNode, cluster: string): Markup {
  const { tone, members } = node;
  const { kind, id, name } = members[0] as Entry;
  const single = members.length === 1;
  const [x, y] = [left(node), top(node)];
  return markup`<a href="#resources" class="node ${tone}" data-kind="${kind}" data-id="${single && id}"><title>${kind} ${names(members, 5)}</title><rect x="${x}" y="${y}" width="${WIDTH}" height="${HEIGHT}" rx="6"/><text x="${x + 8}" y="${y + 17}" class="kind">${single ? '' : `${members.length} × `}${kind}${TONE_WORDS[tone] && markup`<tspan class="tone" dx="6">${TONE_WORDS[tone]}</tspan>`}</text><text x="${x + 8}" y="${y + 33}">${shorten(`${name || id}${single ? '' : ', …'}`, cluster)}</text></a>`;
}

/** Most names hold the cluster's id, which tells them apart least. */
function shorten(label: string, cluster: string): string {
  const characters = Array.from(label.replace(cluster, '…'));
  return characters.length > LONGEST_LABEL
    ? `${characters.slice(0, LONGEST_LABEL - 1).join('')}…`
    : characters.join('');
}
