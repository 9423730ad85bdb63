import type { ResourceReport } from '../../core/reports/fields.ts';

/** What a run reports while it works. */
export type DestroyEvent = {
  /** This is set only if the run destroys a list of clusters. */
  cluster?: string;
} & (
  | { type: 'round'; round: number; resources: number }
  | { type: 'removed'; resource: ResourceReport }
  | { type: 'stamped'; resource: ResourceReport }
  | { type: 'failed'; resource: ResourceReport; message: string }
  | { type: 'verifying' }
);

/** An event that only the journal gets. It is not passed to the progress display or to a library's `onEvent`. */
export interface DeleteEvent {
  /**
   * `deleting` comes before the request is sent. `not-deleted` follows if the request is known to have deleted nothing.
   */
  type: 'deleting' | 'not-deleted';
  resource: ResourceReport;
}

export type RunEvent = DestroyEvent | DeleteEvent;

export function isDeleteEvent(event: RunEvent): event is DeleteEvent {
  return event.type === 'deleting' || event.type === 'not-deleted';
}
