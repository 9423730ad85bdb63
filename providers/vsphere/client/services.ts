/** Steps that wait for a vCenter task are limited under this service, so that they do not use up the request limit. */
export const TASK_SERVICE = 'tasks';

/** VM groups and rules come with the inventory, but have a service of their own so that they can be skipped. */
export const GROUP_SERVICE = 'groups';
