// Draws the dependency graphs of the HTML reports as inline SVG.
import type { Entry } from '../../core/reports/model.ts';
import { formatKind } from '../../core/words.ts';
import { countKinds, formatSomeNames } from '../wording.ts';
import { type GraphEdge, type GraphNode, buildGraph, type Tone } from './graph-model.ts';
import { type Content, type Markup, markup } from './markup.ts';
import type { ResourceTable } from './resource-table.ts';

// These sizes are in pixels.
/** The room that a section has in a window that is 1280 pixels wide and has a scroll bar. */
const PAGE_WIDTH = 1180;
const MAX_COLUMN_WIDTH = 232;
/** A graph that needs narrower columns than this is scaled down as a whole, by the style sheet. */
const MIN_COLUMN_WIDTH = 124;
/** In a narrower box, the kind may need two lines. */
const MIN_ONE_LINE_WIDTH = 170;
const ROW_SPACING = 12;
const MARGIN = 4;
const TEXT_PADDING = 14;
const CHARACTER_WIDTH = 6.5;

/** A node shows its tone as a word too, so that a reader does not have to rely on colour. */
const TONE_WORDS: Readonly<Record<Tone, string>> = {
  blocker: 'blocker',
  blocked: 'blocked',
  leak: 'leak',
  owned: '',
  detached: 'detach',
  stays: 'kept',
};

export interface ClusterGraph {
  /** The id of the HTML element, which links can point to. */
  anchor: string;
  /** The target as the rows of the resource table name it. */
  target: string;
  cluster: string;
  /** Shown beside the cluster's name, even while the graph is collapsed. */
  caption: Content;
  resources: readonly Entry[];
  leaks?: ReadonlySet<string>;
  open: boolean;
}

interface Grid {
  columnWidth: number;
  nodeWidth: number;
  nodeHeight: number;
}

export function renderGraphSection(graphs: readonly ClusterGraph[], table: ResourceTable): Content {
  if (!graphs.length) return undefined;
  return markup`<section id="graphs"><h2>Dependency graph${graphs.length > 1 && 's'}</h2>
<p class="hint">Resources are deleted from left to right. A dashed arrow leads to a resource that is deleted with its parent, and a red arrow to one that is blocked. Select a box to list its resources.</p>
<svg class="defs" aria-hidden="true"><defs>${['order', 'holds'].map(renderArrowhead)}</defs></svg>
${graphs.map((graph) => renderGraph(graph, table))}</section>`;
}

function renderArrowhead(type: string): Markup {
  return markup`<marker id="to-${type}" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>`;
}

function renderGraph(graph: ClusterGraph, table: ResourceTable): Markup {
  const { anchor, target, cluster, caption, resources, leaks = new Set(), open } = graph;
  const { nodes, edges, collapsed } = buildGraph(resources, leaks);
  const grid = fitGrid(1 + Math.max(0, ...nodes.map(({ column }) => column)));
  const width = Math.max(0, ...nodes.map((node) => getLeft(node, grid))) + grid.nodeWidth + MARGIN;
  const height = Math.max(0, ...nodes.map((node) => getTop(node, grid))) + grid.nodeHeight + MARGIN;
  const boxes = nodes.map((node, index) => {
    const label = `${countKinds(node.members)} from the graph of ${cluster}`;
    return renderNode(node, grid, cluster, table.renderSelection(`${anchor}-${index}`, label, target, node.members));
  });
  return markup`<details id="${anchor}" data-cluster="${cluster}"${open && markup` open`}><summary><b>${cluster}</b> ${caption}${collapsed && markup` <span class="hint">· collapsed by kind</span>`}</summary>
<div class="scroll"><svg class="graph" role="group" aria-label="Dependencies of ${cluster}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${edges.map((edge) => renderEdge(edge, grid))}${boxes}</svg></div></details>
`;
}

/** Makes the columns as wide as the page allows. */
function fitGrid(columns: number): Grid {
  const columnWidth = Math.max(MIN_COLUMN_WIDTH, Math.min(MAX_COLUMN_WIDTH, Math.floor(PAGE_WIDTH / columns)));
  const nodeWidth = Math.round(columnWidth * 0.83);
  return { columnWidth, nodeWidth, nodeHeight: nodeWidth < MIN_ONE_LINE_WIDTH ? 54 : 42 };
}

function getLeft({ column }: GraphNode, { columnWidth }: Grid): number {
  return MARGIN + column * columnWidth;
}

function getTop({ row }: GraphNode, { nodeHeight }: Grid): number {
  return ROW_SPACING + row * (nodeHeight + ROW_SPACING);
}

function renderEdge({ from, to, type }: GraphEdge, grid: Grid): Markup {
  const { columnWidth, nodeWidth, nodeHeight } = grid;
  const startY = getTop(from, grid) + nodeHeight / 2;
  const endY = getTop(to, grid) + nodeHeight / 2;
  if (to.column <= from.column) {
    // An edge that closes a cycle is a straight line back, drawn below the forward edges.
    const startX = getLeft(from, grid);
    const endX = getLeft(to, grid) + nodeWidth;
    return markup`<path class="edge ${type}" d="M${startX} ${startY + 10}L${endX} ${endY + 10}"/>`;
  }
  const endX = getLeft(to, grid);
  const gap = columnWidth - nodeWidth;
  return markup`<path class="edge ${type}" d="M${getLeft(from, grid) + nodeWidth} ${startY}H${endX - gap}C${endX - gap / 2} ${startY} ${endX - gap} ${endY} ${endX} ${endY}"/>`;
}

/** The text is HTML, because SVG text cannot wrap. */
function renderNode(node: GraphNode, grid: Grid, cluster: string, selection: Markup): Markup {
  const { tone, members } = node;
  const { kind, id, name } = members[0] as Entry;
  const isSingle = members.length === 1;
  const box = markup`x="${getLeft(node, grid)}" y="${getTop(node, grid)}" width="${grid.nodeWidth}" height="${grid.nodeHeight}"`;
  const heading = isSingle ? formatKind(kind) : countKinds(members);
  const toneWord = TONE_WORDS[tone] && markup`<i>${TONE_WORDS[tone]}</i>`;
  const label = shorten(name || id, cluster, Math.floor((grid.nodeWidth - TEXT_PADDING) / CHARACTER_WIDTH));
  return markup`<a ${selection} class="node ${tone}" data-kind="${kind}" data-id="${isSingle && id}"><title>${kind} ${formatSomeNames(members, 5)}</title><rect ${box} rx="6"/><foreignObject ${box}><div><b>${heading}</b><span>${label}</span>${toneWord}</div></foreignObject></a>`;
}

/**
 * Drops the cluster's id first, because most names contain it. It then cuts the start of the name, since names that
 * tools generate differ at their end.
 */
function shorten(name: string, cluster: string, maxLength: number): string {
  const characters = Array.from(name === cluster ? name : name.replace(cluster, '…'));
  return characters.length > maxLength ? `…${characters.slice(1 - maxLength).join('')}` : characters.join('');
}
