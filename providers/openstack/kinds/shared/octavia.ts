// This file has the requests that all Octavia kinds use.
import { CloudError, hasStatus, type Progress } from 'cloudreap/plugin';
import { type Api, type Call, path } from '../../client/api.ts';
import { ignoreNotFound } from '../../client/errors.ts';
import type { LoadBalancer } from '../../client/records.ts';
import { BUSY_PATIENCE_MS } from './polling.ts';

export function showLoadBalancer(api: Api, id: string, signal: AbortSignal): Promise<LoadBalancer | undefined> {
  return api.show<LoadBalancer>(path`/lbaas/loadbalancers/${id}`, 'loadbalancer', signal);
}

export function readProgress({ provisioning_status: status }: LoadBalancer): Progress {
  if (status === 'DELETED') return 'gone';
  return status === 'PENDING_DELETE' ? 'pending' : 'back';
}

export function createBusyError(message: string): CloudError {
  return new CloudError('conflict', message, { patienceMs: BUSY_PATIENCE_MS });
}

/** Throws while the load balancer is in a `PENDING_` state, in which Octavia refuses changes to it and its children. */
export function checkSettled({ provisioning_status: status = '' }: LoadBalancer): void {
  if (status.startsWith('PENDING_'))
    throw createBusyError(
      `the load balancer is still in the state ${status}. If this continues, ask the cloud's admin to reset it`,
    );
}

/** Sends a change, and returns false if its subject had already been deleted. */
export async function sendChange(api: Api, call: Call, signal: AbortSignal): Promise<boolean> {
  try {
    return (await ignoreNotFound(api.call(call, signal))) !== undefined;
  } catch (error) {
    throw hasStatus(error, 409) ? createBusyError(error.message) : error;
  }
}
