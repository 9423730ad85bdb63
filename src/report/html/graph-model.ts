import type { Entry } from '../../core/reports/model.ts';
import { append, groupBy } from '../../plugin/index.ts';

/** A cluster with more resources than this is drawn with one box for each kind. */
const MAX_UNGROUPED_NODES = 30;

/** A `blocker` is a first cause of what is `blocked`. */
export type Tone = 'blocker' | 'blocked' | 'leak' | 'owned' | 'stays';

export interface GraphNode {
  tone: Tone;
  members: Entry[];
  /** Edges lead to higher columns, but for those that close a loop. */
  column: number;
  row: number;
}

export interface GraphEdge {
  from: GraphNode;
  to: GraphNode;
  type: 'order' | 'carries' | 'holds';
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  collapsed: boolean;
}

/** The dependency graph of a plan's entries, laid out in columns. `leaks` holds the keys to mark as such. */
export function buildGraph(resources: readonly Entry[], leaks: ReadonlySet<string>): Graph {
  const blockers = new Set(resources.flatMap(({ heldBy = [] }) => heldBy));
  const chooseTone = ({ key, state, heldBy }: Entry): Tone => {
    if (state === 'failed' || (!heldBy && (blockers.has(key) || state === 'blocked'))) return 'blocker';
    if (state === 'blocked' || state === 'held' || state === 'left' || state === 'unconfirmed') return 'blocked';
    return leaks.has(key) ? 'leak' : state === 'stays' ? 'stays' : 'owned';
  };
  const collapsed = resources.length > MAX_UNGROUPED_NODES;
  const groups = groupBy(resources, (entry) => (collapsed ? `${entry.kind} ${chooseTone(entry)}` : entry.key));
  const nodes = [...groups.values()].map((members) => ({
    tone: chooseTone(members[0] as Entry),
    members,
    column: 0,
    row: 0,
  }));
  const edges = buildEdges(nodes);
  const forward = placeInColumns(nodes, edges);
  const drawn = edges.filter((edge) => edge.type !== 'order' || !isImplied(edge, forward));
  placeInRows(nodes, drawn);
  return { nodes, edges: drawn, collapsed };
}

function buildEdges(nodes: readonly GraphNode[]): GraphEdge[] {
  const indexOf = new Map(nodes.flatMap(({ members }, index) => members.map(({ key }) => [key, index] as const)));
  const edges = new Map<string, GraphEdge>();
  for (const [index, to] of nodes.entries()) {
    const add = (key: string, type: GraphEdge['type']): void => {
      const other = indexOf.get(key) ?? -1;
      const from = nodes[other];
      if (from && from !== to) edges.set(`${other} ${index}`, { from, to, type });
    };
    for (const { waitsFor = [], goesWith, heldBy = [] } of to.members) {
      for (const key of waitsFor) add(key, 'order');
      if (goesWith !== undefined) add(goesWith, 'carries');
      for (const key of heldBy) add(key, 'holds');
    }
  }
  return [...edges.values()];
}

/** Collapsing by kind can make loops. Gives each node's successors, leaving out the edges that close one. */
function placeInColumns(nodes: readonly GraphNode[], edges: readonly GraphEdge[]): Map<GraphNode, GraphNode[]> {
  const incoming = groupBy(edges, ({ to }) => to);
  const forward = new Map<GraphNode, GraphNode[]>();
  const progress = new Map<GraphNode, 'open' | 'placed'>();
  const place = (node: GraphNode): void => {
    if (progress.has(node)) return;
    progress.set(node, 'open');
    for (const { from } of incoming.get(node) ?? []) {
      if (progress.get(from) === 'open') continue;
      place(from);
      node.column = Math.max(node.column, from.column + 1);
      append(forward, from, node);
    }
    progress.set(node, 'placed');
  };
  for (const node of nodes) place(node);
  return forward;
}

/** Whether a longer path says the same. */
function isImplied({ from, to }: GraphEdge, forward: ReadonlyMap<GraphNode, GraphNode[]>): boolean {
  const reached = new Set(forward.get(from)?.filter((next) => next !== to));
  for (const node of reached) for (const next of forward.get(node) ?? []) reached.add(next);
  return reached.has(to);
}

/** Each box goes near what leads to it. An edge that skips columns keeps a row free in them, and runs along it. */
function placeInRows(nodes: readonly GraphNode[], edges: readonly GraphEdge[]): void {
  const [incoming, outgoing] = [groupBy(edges, ({ to }) => to), groupBy(edges, ({ from }) => from)];
  const findLastColumn = (node: GraphNode): number =>
    Math.max(node.column, ...(outgoing.get(node) ?? []).map(({ to }) => to.column));
  const findPreferredRow = (node: GraphNode): number => {
    const rows = (incoming.get(node) ?? []).flatMap(({ from }) => (from.column < node.column ? [from.row] : []));
    return rows.length ? Math.min(...rows) : 0;
  };
  const taken = new Set<string>();
  const isIsolated = (node: GraphNode): boolean => !incoming.has(node) && !outgoing.has(node);
  const linked = nodes.filter((node) => !isIsolated(node));
  const columns = [...groupBy(linked, ({ column }) => column)].sort(([a], [b]) => a - b);
  for (const [column, members] of columns) {
    for (const node of members.sort(
      (a, b) => findPreferredRow(a) - findPreferredRow(b) || findLastColumn(a) - findLastColumn(b),
    )) {
      for (node.row = findPreferredRow(node); taken.has(`${column} ${node.row}`); ) node.row++;
      taken.add(`${column} ${node.row}`);
      for (let lane = column + 1; lane < findLastColumn(node); lane++) taken.add(`${lane} ${node.row}`);
    }
  }
  // What waits for nothing and holds nothing fills rows of its own below.
  const [width, top] = [Math.max(4, columns.length), Math.max(-1, ...linked.map(({ row }) => row)) + 1];
  for (const [index, node] of nodes.filter(isIsolated).entries()) {
    [node.column, node.row] = [index % width, top + Math.floor(index / width)];
  }
}
