// Draws the dependency graphs of the HTML reports as inline SVG.
import type { Entry } from '../../core/reports/model.ts';
import { formatSomeNames } from '../wording.ts';
import { type GraphEdge, type GraphNode, buildGraph, type Tone } from './graph-model.ts';
import { type Content, type Markup, markup } from './markup.ts';

// These sizes are in pixels.
const NODE_WIDTH = 184;
const NODE_HEIGHT = 42;
const COLUMN_WIDTH = 232;
const ROW_HEIGHT = 52;
const MARGIN = 4;

const MAX_LABEL_LENGTH = 24;
/** A node shows its tone as a word too, so that a reader does not have to rely on colour. */
const TONE_WORDS: Readonly<Record<Tone, string>> = {
  blocker: 'blocker',
  blocked: 'blocked',
  leak: 'leak',
  owned: '',
  stays: 'kept',
};

export interface ClusterGraph {
  /** The id of the HTML element, which links can point to. */
  anchor: string;
  cluster: string;
  /** Shown beside the cluster's name, even while the graph is collapsed. */
  caption: Content;
  /** Shown below the graph. */
  footer?: Content;
  resources: readonly Entry[];
  leaks?: ReadonlySet<string>;
  open: boolean;
}

export function renderGraphSection(graphs: readonly ClusterGraph[]): Content {
  if (!graphs.length) return undefined;
  return markup`<section id="graphs"><h2>Dependency graph${graphs.length > 1 && 's'}</h2>
<p class="hint">Resources are deleted from left to right. A dashed arrow leads to a resource that is deleted with its parent, and a red arrow to one that is blocked. Select a box to list its resources.</p>
<svg class="defs" aria-hidden="true"><defs>${['order', 'holds'].map(renderArrowhead)}</defs></svg>
${graphs.map(renderGraph)}</section>`;
}

function renderArrowhead(type: string): Markup {
  return markup`<marker id="to-${type}" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>`;
}

function renderGraph({ anchor, cluster, caption, footer, resources, leaks = new Set(), open }: ClusterGraph): Markup {
  const { nodes, edges, collapsed } = buildGraph(resources, leaks);
  const width = Math.max(0, ...nodes.map(getLeft)) + NODE_WIDTH + MARGIN;
  const height = Math.max(0, ...nodes.map(getTop)) + NODE_HEIGHT + MARGIN;
  return markup`<details id="${anchor}" data-cluster="${cluster}"${open && markup` open`}><summary><b>${cluster}</b> ${caption}${collapsed && markup` <span class="hint">· collapsed by kind</span>`}</summary>
<div class="scroll"><svg class="graph" role="group" aria-label="Dependencies of ${cluster}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${edges.map(renderEdge)}${nodes.map((node) => renderNode(node, cluster))}</svg></div>${footer}</details>
`;
}

function getLeft({ column }: GraphNode): number {
  return MARGIN + column * COLUMN_WIDTH;
}

function getTop({ row }: GraphNode): number {
  return MARGIN + row * ROW_HEIGHT;
}

function renderEdge({ from, to, type }: GraphEdge): Markup {
  const startY = getTop(from) + NODE_HEIGHT / 2;
  const endY = getTop(to) + NODE_HEIGHT / 2;
  if (to.column <= from.column) {
    // An edge that closes a cycle is a straight line back, drawn below the forward edges.
    const startX = getLeft(from);
    const endX = getLeft(to) + NODE_WIDTH;
    return markup`<path class="edge ${type}" d="M${startX} ${startY + 10}L${endX} ${endY + 10}"/>`;
  }
  const endX = getLeft(to);
  const gap = COLUMN_WIDTH - NODE_WIDTH;
  return markup`<path class="edge ${type}" d="M${getLeft(from) + NODE_WIDTH} ${startY}H${endX - gap}C${endX - gap / 2} ${startY} ${endX - gap / 2} ${endY} ${endX} ${endY}"/>`;
}

function renderNode(node: GraphNode, cluster: string): Markup {
  const { tone, members } = node;
  const { kind, id, name } = members[0] as Entry;
  const single = members.length === 1;
  const x = getLeft(node);
  const y = getTop(node);
  const count = single ? '' : `${members.length} × `;
  const toneWord = TONE_WORDS[tone] && markup`<tspan class="tone" dx="6">${TONE_WORDS[tone]}</tspan>`;
  const label = shorten(`${name || id}${single ? '' : ', …'}`, cluster);
  return markup`<a href="#resources" class="node ${tone}" data-kind="${kind}" data-id="${single && id}"><title>${kind} ${formatSomeNames(members, 5)}</title><rect x="${x}" y="${y}" width="${NODE_WIDTH}" height="${NODE_HEIGHT}" rx="6"/><text x="${x + 8}" y="${y + 17}" class="kind">${count}${kind}${toneWord}</text><text x="${x + 8}" y="${y + 33}">${label}</text></a>`;
}

/** Drops the cluster's id first, because most names contain it and it does not help to tell them apart. */
function shorten(label: string, cluster: string): string {
  const characters = Array.from(label.replace(cluster, '…'));
  return characters.length > MAX_LABEL_LENGTH
    ? `${characters.slice(0, MAX_LABEL_LENGTH - 1).join('')}…`
    : characters.join('');
}
