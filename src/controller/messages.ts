// Words the result of a scan or a cleanup for an Event, which has room for a few sentences.
import { formatName, listSome } from '../core/inventory.ts';
import type { Entry, Report } from '../core/reports/model.ts';
import { pluralize, toSentence } from '../core/words.ts';
import { groupBy } from '../plugin/index.ts';

const MAX_NAMED = 5;
const MAX_REASONS = 3;

type Named = Pick<Entry, 'kind' | 'name' | 'id'>;
type Explained = Named & Pick<Entry, 'reason'>;

/** `verb` is `Deleted` or `Would delete`. */
export function describeDeletions(verb: string, resources: readonly Named[]): string {
  return `${verb} ${resources.length ? listSome(resources.map(formatName), MAX_NAMED) : 'nothing'}.`;
}

/** `verb` is `Kept` or `Would keep`. */
export function describeReasons(verb: string, resources: readonly Explained[]): string[] {
  const groups = [...groupBy(resources, ({ reason }) => reason)];
  const rest = groups.slice(MAX_REASONS).flatMap(([, group]) => group);
  return [
    ...groups
      .slice(0, MAX_REASONS)
      .map(([reason, group]) => toSentence(`${verb} ${listSome(group.map(formatName), MAX_NAMED)}: ${reason}`)),
    ...(rest.length ? [`${verb} ${pluralize(rest.length, 'other resource')}.`] : []),
  ];
}

/** Leaves out what is deleted along with another resource, such as a load balancer's port. */
export function listEntriesIn({ resources }: Report, ...states: Entry['state'][]): Entry[] {
  return resources.filter(({ state, goesWith }) => states.includes(state) && goesWith === undefined);
}

/** Says why a cleanup is not finished. It names no flag, because the controller has none for one cluster. */
export function describeObstacles(report: Report): string[] {
  if (report.refusal !== undefined) return [toSentence(report.refusal)];
  const left = listEntriesIn(report, 'blocked', 'held', 'failed', 'left', 'unconfirmed');
  const obstacles = [
    ...report.gaps.slice(0, 1).map(({ scope, message }) => toSentence(`could not list ${scope}: ${message}`)),
    ...describeReasons('Could not delete', left),
  ];
  return obstacles.length ? obstacles : report.notes.map(toSentence);
}
