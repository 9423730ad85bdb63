// The "What to do" section of an audit's HTML page.
import type { Action } from '../../core/audit/actions.ts';
import type { AuditReport } from '../../core/audit/types.ts';
import { pluralize } from '../../core/words.ts';
import { type Content, markup } from '../html/markup.ts';
import { renderCommand } from '../html/page.ts';
import type { ResourceTable } from '../html/resource-table.ts';
import { describeAction } from './action-words.ts';

/** Any further entries are collapsed. */
const ACTIONS_SHOWN = 6;
const MAX_ACTIONS = 200;

export function renderToDoSection({ actions, targets }: AuditReport, table: ResourceTable): Content {
  if (!actions.length) return undefined;
  const items = actions
    .slice(0, MAX_ACTIONS)
    .map((action, index) => renderAction(action, index, targets.length > 1, table));
  const rest = items.slice(ACTIONS_SHOWN);
  const omitted =
    actions.length > MAX_ACTIONS && `, of ${actions.length - ACTIONS_SHOWN}. The JSON and CSV formats list all`;
  return markup`<section id="to-do"><h2>What to do</h2><ol>${items.slice(0, ACTIONS_SHOWN)}</ol>${
    rest.length > 0 &&
    markup`<details><summary>${pluralize(rest.length, 'more entry')}${omitted}</summary><ol start="${ACTIONS_SHOWN + 1}">${rest}</ol></details>`
  }<p class="hint">Each command shows its plan, and asks before it changes anything.</p></section>\n`;
}

function renderAction(action: Action, index: number, hasSeveralTargets: boolean, table: ResourceTable): Content {
  const { target, resources, command, effect } = action;
  const { title, stake, change, verdict, warnings } = describeAction(action, hasSeveralTargets);
  const listed = effect ? [...effect.delete, ...effect.detach, ...effect.tag, ...effect.blocked] : resources;
  const selection = table.renderSelection(
    `action-${index}`,
    `the resources of entry ${index + 1} in "What to do"`,
    target,
    listed,
  );
  const isBlocked = effect?.outcome === 'blocked' || effect?.outcome === 'incomplete';
  const link = listed.length > 0 && markup` <a ${selection}>Show ${listed.length > 1 ? 'them' : 'it'}</a>`;
  return markup`<li><div class="title"><b>${title}</b>${stake && markup` <span class="stake">${stake}</span>`}</div>
<p>${change}${!isBlocked && verdict && ` ${verdict}`}${link}</p>${isBlocked && markup`<p class="stopper">${verdict}</p>`}
${warnings.map((warning) => markup`<p class="${command ? 'careful' : 'hint'}">${warning}</p>`)}${command && renderCommand(command)}</li>\n`;
}
