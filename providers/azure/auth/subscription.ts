import { CloudError, isLasting, LoginUnavailable, messageOf, UsageError } from 'cloudreap/plugin';
import { getText } from '../client/records.ts';
import type { Call, Rest } from '../client/rest.ts';

const HOW_TO_NAME = 'Choose a subscription with --subscription or AZURE_SUBSCRIPTION_ID';

export interface Subscription {
  id: string;
  name?: string;
}

function createCall(rest: Rest, path: string, signal: AbortSignal): Call {
  return { service: 'resources', signal, url: rest.url(path, { 'api-version': '2022-12-01' }) };
}

/**
 * Lists the subscriptions, including disabled ones, which can still be read and still have their resources. If the
 * listing breaks off, this returns the pages that were read together with the error.
 */
export async function listSubscriptions(
  rest: Rest,
  signal: AbortSignal,
): Promise<{ subscriptions: Subscription[]; error?: UsageError }> {
  const subscriptions: Subscription[] = [];
  try {
    await rest.list(createCall(rest, '/subscriptions', signal), (raw) => {
      if (raw.state === 'Deleted') return;
      subscriptions.push({ id: getText(raw, 'subscriptionId') ?? '', name: getText(raw, 'displayName') });
    });
    return { subscriptions };
  } catch (error) {
    signal.throwIfAborted();
    return {
      subscriptions,
      error: new UsageError(`cannot list the subscriptions (${messageOf(error)}). ${HOW_TO_NAME}`),
    };
  }
}

/** Finds the subscription that was named, or else the only one that the login can see. */
export async function findSubscription(
  rest: Rest,
  named: string | undefined,
  signal: AbortSignal,
): Promise<Subscription> {
  if (named === undefined) {
    const { subscriptions: visible, error } = await listSubscriptions(rest, signal);
    if (error) throw error;
    const [only, ...others] = visible;
    if (only && !others.length) return only;
    throw new UsageError(`this login has access to ${visible.length} subscriptions. ${HOW_TO_NAME}`);
  }
  if (!/^\w[\w-]*$/.test(named)) throw new UsageError(`${JSON.stringify(named)} is not a valid subscription id`);
  try {
    return {
      id: named,
      name: getText(await rest.get(createCall(rest, `/subscriptions/${named}`, signal)), 'displayName'),
    };
  } catch (error) {
    // If the subscription merely cannot be read, only its display name is missing. The scan reports any other failed
    // read.
    const { status, code = '' } = error instanceof CloudError ? error : {};
    const isUnknown = status !== 429 && code.includes('Subscription');
    if (status !== undefined && status !== 401 && !isUnknown) return { id: named };
    const Failure = status === undefined && !isLasting(error) ? LoginUnavailable : UsageError;
    throw new Failure(`cannot reach the Azure subscription ${named}: ${messageOf(error)}`);
  }
}
