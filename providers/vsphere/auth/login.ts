import { CloudError, LoginRefused, messageOf, UsageError } from 'cloudreap/plugin';
import type { VCenter } from '../client/vcenter.ts';

/**
 * Logs in, and returns the vCenters that are up. One that is down is reported as a failed listing in each scan. A
 * refused login throws, because the user has to fix it.
 */
export async function logIn(vcenters: readonly VCenter[], signal: AbortSignal): Promise<VCenter[]> {
  const results = await Promise.allSettled(vcenters.map(({ soap }) => soap.session.get(signal)));
  signal.throwIfAborted();
  const isRefused = results.some(
    (one) => 'reason' in one && one.reason instanceof CloudError && one.reason.kind === 'denied',
  );
  const Failure = isRefused ? LoginRefused : UsageError;
  return vcenters.filter(({ name }, index) => {
    const result = results[index];
    if (result?.status !== 'rejected') return true;
    const error: unknown = result.reason;
    if (!(error instanceof CloudError)) throw error;
    const isRetired = error.code === 'ENOTFOUND' && vcenters.length > 1;
    if (error.kind === 'transient' || error.kind === 'throttled' || isRetired) return false;
    throw new Failure(`cannot log in to the vCenter ${name}: ${messageOf(error)}${chooseAdvice(error)}`);
  });
}

function chooseAdvice({ kind, message }: CloudError): string {
  if (kind === 'denied') return '. Check the user name and password';
  return message.includes('not trusted') ? '. Set GOVC_TLS_CA_CERTS, or use --vcenter-ca or --vcenter-thumbprint' : '';
}
