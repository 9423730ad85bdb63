/** The steps that wait for a task queue here, so that they hold no place among the requests in flight. */
export const TASK_SERVICE = 'tasks';

/** VM groups and rules come with the inventory, but have a service of their own so that they can be skipped. */
export const GROUP_SERVICE = 'groups';
