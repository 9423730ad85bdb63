import type { ResourceReport } from '../../core/reports/fields.ts';

/** What a run reports while it works. */
export type DestroyEvent = {
  /** Only where several clusters are destroyed side by side. */
  cluster?: string;
} & (
  | { type: 'round'; round: number; resources: number }
  | { type: 'removed'; resource: ResourceReport }
  | { type: 'stamped'; resource: ResourceReport }
  | { type: 'failed'; resource: ResourceReport; message: string }
  | { type: 'verifying' }
);

/** These are for the journal. Neither the progress display nor a library's `onEvent` gets them. */
export interface DeleteEvent {
  /** `deleting` comes before the request. `not-deleted` takes that back. */
  type: 'deleting' | 'not-deleted';
  resource: ResourceReport;
}

export type RunEvent = DestroyEvent | DeleteEvent;

export function isDeleteEvent(event: RunEvent): event is DeleteEvent {
  return event.type === 'deleting' || event.type === 'not-deleted';
}
