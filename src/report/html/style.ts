export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --text: #1b2230; --soft: #586174; --line: #dadee6; --edge: #8992a5;
  --blue: #1a56b8; --blue-fill: #e9f0fc; --green: #15693b; --green-fill: #e3f4e9;
  --amber: #854a00; --amber-fill: #fff1d6; --red: #b3231c; --red-fill: #fde9e7;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12151c; --card: #1b202a; --text: #e4e8f0; --soft: #a0a9bb; --line: #323a49; --edge: #778197;
    --blue: #8db6ff; --blue-fill: #1c2b47; --green: #7bd8a0; --green-fill: #173323;
    --amber: #f5bd62; --amber-fill: #3a2b10; --red: #ff958c; --red-fill: #44201e;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif; }
main { max-width: 1400px; margin: 0 auto; padding: 20px 24px 48px; }
h1 { margin: 0; font-size: 22px; overflow-wrap: anywhere; }
h2 { margin: 0 0 8px; font-size: 16px; }
p { margin: 0 0 8px; }
a { color: var(--blue); }
:focus-visible { outline: 2px solid var(--blue); outline-offset: 2px; }
.skip:not(:focus), .defs { position: absolute; width: 0; height: 0; overflow: hidden; }
.hint, .id, dt, th, #count { color: var(--soft); font-size: 12.5px; }
code, .id { font-family: ui-monospace, monospace; font-size: 12px; overflow-wrap: anywhere; }
code { display: block; margin-top: 4px; padding: 6px 8px; border-radius: 6px; background: var(--page); white-space: pre-wrap; user-select: all; }
.summary, .note { padding: 9px 14px; border-radius: 8px; background: var(--blue-fill); overflow-wrap: anywhere; }
.summary { font-weight: 600; }
.good, .badge.ok, .badge.running, .badge.deleted, .badge.detached { background: var(--green-fill); color: var(--green); }
.badge.to-detach { background: var(--blue-fill); color: var(--blue); }
.warn, .badge.to-delete, .badge.waiting, .badge.leak, .badge.orphan, .badge.remains { background: var(--amber-fill); color: var(--amber); }
.bad, .badge.failing, .badge.blocked, .badge.failed, .badge.held, .badge.left, .badge.unconfirmed, .badge.unknown { background: var(--red-fill); color: var(--red); }
#totals { display: flex; flex-wrap: wrap; gap: 10px; margin: 12px 0 0; }
#totals div { flex: 1 1 100px; white-space: nowrap; }
#totals div, section { padding: 10px 14px; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
dd { margin: 0; font-size: 22px; font-weight: 650; }
.alarm dd, .careful { color: var(--amber); }
section { margin-top: 12px; padding: 14px 16px; }
nav { display: flex; flex-wrap: wrap; gap: 0 20px; margin-bottom: 10px; border-bottom: 1px solid var(--line); }
nav a { padding: 6px 0; text-decoration: none; }
nav [aria-current] { border-bottom: 2px solid; color: inherit; font-weight: 600; }
li, summary, figcaption, h2, .hint { overflow-wrap: anywhere; }
#to-do ol { margin: 0; padding-left: 3.5ch; }
#to-do li { padding: 8px 0; }
#to-do li + li { border-top: 1px solid var(--line); }
#to-do li p { margin: 2px 0 0; }
#to-do > :last-child { margin: 6px 0 0; }
#to-do summary { color: var(--blue); }
#to-do a { white-space: nowrap; }
.title { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 16px; }
.stake { color: var(--soft); font-weight: 600; }
.stopper { color: var(--red); }
#waste { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 8px 32px; }
#waste h2, #waste p { margin: 0 0 2px; }
#waste ul { margin: 8px 0 0; padding-left: 2ch; }
.headline { color: var(--amber); font-size: 32px; font-weight: 650; line-height: 1.25; }
.headline small { color: var(--soft); font-size: 15px; font-weight: 400; }
.bar { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 12px; padding: 3px 0; color: inherit; font-size: 12.5px; text-decoration: none; overflow-wrap: anywhere; fill: var(--edge); }
.bar:hover span { text-decoration: underline; }
.bar svg { width: 100%; height: 8px; border-radius: 3px; background: var(--page); }
.bar.leftover { fill: #d9822b; }
.bar.orphan { fill: #8a63d2; }
.bar.idle { fill: #3d7fe0; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 12px 28px; }
figure { margin: 0; }
.chart { width: 100%; height: 90px; margin-top: 8px; border-bottom: 1px solid var(--line); overflow: visible; }
.chart polyline { fill: none; stroke: var(--amber); stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.chart .orphans { stroke: var(--blue); stroke-dasharray: 5 4; }
.axis { display: flex; justify-content: space-between; gap: 8px; font-size: 11px; }
#gaps, .problems { border-color: var(--red); }
#data-loss { border-color: var(--amber); }
.problems h2 { color: var(--red); }
.problems ul { margin: 0; padding-left: 2ch; }
.problems li + li { margin-top: 8px; }
.problems li p { margin: 0; }
[tabindex="-1"]:focus { outline: none; }
td.state .badge + .badge { display: table; margin-top: 4px; }
#selection button { margin-left: 6px; padding: 2px 8px; }
.scroll { overflow: auto; }
.short { max-height: 420px; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 6px 16px 6px 0; text-align: left; vertical-align: top; }
th { position: sticky; top: 0; background: var(--card); white-space: nowrap; }
td { border-top: 1px solid var(--line); overflow-wrap: anywhere; }
.short td:not(.brief) { min-width: 20ch; }
td > code { margin: 0; }
#rows { font-size: 12.5px; }
#rows td { padding-right: 12px; }
td.name { width: 27%; }
td.evidence { width: 32%; }
.id { width: 0; min-width: 100%; overflow: hidden; font-size: 11px; white-space: nowrap; text-overflow: ellipsis; user-select: all; }
td.cluster { min-width: 18ch; }
td.target, td.kind, td.producer { min-width: 13ch; }
td.verdict, td.age, td.cost, td.brief, .item, .badge { white-space: nowrap; }
:where(.badge) { padding: 2px 8px; border-radius: 10px; background: var(--page); color: var(--soft); font-size: 12px; font-weight: 600; }
button, input, select { padding: 6px 10px; border: 1px solid var(--edge); border-radius: 6px; background: var(--card); color: inherit; font: inherit; }
button, summary { cursor: pointer; }
[aria-disabled=true] { opacity: .45; cursor: default; }
th button { margin: 0 4px 0 2px; padding: 0; border: 0; }
[aria-sort=ascending]::after { content: "▲"; }
[aria-sort=descending]::after { content: "▼"; }
.controls { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin-bottom: 6px; }
#search { flex: 1 1 240px; }
td summary { color: var(--blue); font-size: 12.5px; }
#graphs details { padding: 8px 0; border-top: 1px solid var(--line); }
.graph { display: block; margin: 10px 0; font-size: 11px; }
.edge { fill: none; stroke: var(--edge); stroke-width: 1.3; marker-end: url(#to-order); }
.edge.carries { stroke-dasharray: 4 3; }
.edge.holds { stroke: var(--red); marker-end: url(#to-holds); }
#to-order { fill: var(--edge); }
#to-holds { fill: var(--red); }
.node { --ink: var(--blue); --fill: var(--blue-fill); }
.node.leak { --ink: var(--amber); --fill: var(--amber-fill); }
.node.detached { --fill: var(--card); }
.node.stays { --ink: var(--soft); --fill: var(--card); }
.node.blocked, .node.blocker { --ink: var(--red); --fill: var(--red-fill); }
.node rect { fill: var(--fill); stroke: var(--ink); }
.node.stays rect { stroke-dasharray: 4 3; }
.node.blocker rect, .node:hover rect { stroke-width: 3; }
.node foreignObject { overflow: visible; }
.node div { position: relative; display: flex; flex-direction: column; justify-content: center; height: 100%; padding: 0 7px; color: var(--text); line-height: 1.25; }
.node b { max-height: 2.5em; overflow: hidden; overflow-wrap: anywhere; }
.node span { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
.node i { position: absolute; top: -6px; right: 6px; padding: 0 4px; border-radius: 3px; background: var(--ink); color: var(--card); font-size: 9px; font-style: normal; font-weight: 650; text-transform: uppercase; }
@media (min-width: 1001px) {
  .graph { max-width: 100%; height: auto; }
}
@media (max-width: 1000px) {
  main { padding: 12px 10px 32px; }
  section { padding: 12px; }
  #waste { grid-template-columns: minmax(0, 1fr); }
  .headline { font-size: 26px; }
  .bar small { display: none; }
  #search { flex-basis: 100%; }
  #state { flex: 1 1 0; min-width: 0; }
  #totals { gap: 6px; }
  #totals div { padding: 6px 10px; }
  dd { font-size: 18px; }
  .short { max-height: 75vh; }
  table, tbody { display: block; }
  thead { display: none; }
  section#resources thead { display: block; }
  tr { display: flex; flex-wrap: wrap; gap: 2px 14px; padding: 8px 0; }
  tbody tr { border-top: 1px solid var(--line); }
  th { position: static; padding: 2px 0; }
  td, #rows td, .short td:not(.brief) { width: auto; min-width: 0; max-width: 100%; padding: 0; border: 0; }
  td:empty { display: none; }
  td::before { content: attr(data-label) " "; color: var(--soft); font-size: 12px; }
  .short td:first-child, #rows td.name, #rows td.evidence { flex-basis: 100%; }
  .short td:first-child, td.name { font-weight: 600; }
  .short td:first-child::before, td.state::before, td.name::before, td.evidence::before { content: none; }
  td.name .id { font-weight: 400; }
}
`;
