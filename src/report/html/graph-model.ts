// Builds the dependency graph of a cluster's resources, and places its nodes on a grid. graph.ts draws it.
import type { Entry } from '../../core/reports/model.ts';
import { append, groupBy } from '../../plugin/index.ts';

/** A cluster with more resources than this is drawn with one box for each kind. */
const MAX_UNGROUPED_NODES = 30;

/** Decides a node's colour. A `blocker` is the root cause of the nodes that are `blocked`. */
export type Tone = 'blocker' | 'blocked' | 'leak' | 'owned' | 'detached' | 'stays';

export interface GraphNode {
  tone: Tone;
  members: Entry[];
  /** Every edge leads to a higher column, except an edge that closes a cycle. */
  column: number;
  row: number;
}

export interface GraphEdge {
  from: GraphNode;
  to: GraphNode;
  /**
   * - `order`: `to` is deleted after `from`.
   * - `carries`: deleting `from` also deletes `to`.
   * - `holds`: `from` blocks the deletion of `to`.
   *
   * The page's CSS uses these values as class names.
   */
  type: 'order' | 'carries' | 'holds';
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  collapsed: boolean;
}

/** Builds and lays out the graph of a plan's entries. `leaks` holds the keys of the entries to show as leaks. */
export function buildGraph(resources: readonly Entry[], leaks: ReadonlySet<string>): Graph {
  const blockers = new Set(resources.flatMap(({ heldBy = [] }) => heldBy));
  const deleted = new Set(resources.flatMap(({ key, action }) => (action === 'delete' ? key : [])));
  const chooseTone = ({ key, state, action, host = '', heldBy }: Entry): Tone => {
    if (state === 'failed' || (!heldBy && (blockers.has(key) || state === 'blocked'))) return 'blocker';
    if (state === 'blocked' || state === 'held' || state === 'left' || state === 'unconfirmed') return 'blocked';
    if (leaks.has(key)) return 'leak';
    if (action === 'detach' && !deleted.has(host)) return 'detached';
    return state === 'stays' ? 'stays' : 'owned';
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

/**
 * Sets each node's column, and returns each node's successors. Grouping by kind can create cycles, so an edge that
 * would close one is left out.
 */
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

/** Whether a longer path joins the same two nodes, which makes the edge redundant. */
function isImplied({ from, to }: GraphEdge, forward: ReadonlyMap<GraphNode, GraphNode[]>): boolean {
  const reached = new Set(forward.get(from)?.filter((next) => next !== to));
  // A Set's iterator also visits the items that are added on the way.
  for (const node of reached) {
    for (const next of forward.get(node) ?? []) reached.add(next);
  }
  return reached.has(to);
}

/**
 * Sets each node's row, as close as possible to its predecessors. An edge that skips columns reserves its row in them,
 * so that it crosses no node.
 */
function placeInRows(nodes: readonly GraphNode[], edges: readonly GraphEdge[]): void {
  const incoming = groupBy(edges, ({ to }) => to);
  const outgoing = groupBy(edges, ({ from }) => from);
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
    members.sort((a, b) => findPreferredRow(a) - findPreferredRow(b) || findLastColumn(a) - findLastColumn(b));
    for (const node of members) {
      node.row = findPreferredRow(node);
      while (taken.has(`${column} ${node.row}`)) node.row++;
      taken.add(`${column} ${node.row}`);
      for (let lane = column + 1; lane < findLastColumn(node); lane++) taken.add(`${lane} ${node.row}`);
    }
  }
  // Nodes without any edge fill rows of their own below the rest.
  const nodesPerRow = Math.max(5, columns.length);
  const firstFreeRow = Math.max(-1, ...linked.map(({ row }) => row)) + 1;
  for (const [index, node] of nodes.filter(isIsolated).entries()) {
    node.column = index % nodesPerRow;
    node.row = firstFreeRow + Math.floor(index / nodesPerRow);
  }
}
