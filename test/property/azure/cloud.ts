import { AzureCloud } from '../../../simulators/azure/cloud.ts';
import type { Spec, UpstreamSpec } from './spec.ts';

/** An empty subscription that pages, lags and takes its time as the spec says. */
export function cloudFor(spec: Spec | UpstreamSpec) {
  return new AzureCloud({
    deleteMs: { '*': spec.deleteMs },
    pageSize: spec.smallPages ? 9 : undefined,
    emptyPages: spec.smallPages,
    listingLagMs: spec.laggingListing ? 600_000 : undefined,
    retryAfterSeconds: spec.retryAfter ? 10 : undefined,
  });
}
