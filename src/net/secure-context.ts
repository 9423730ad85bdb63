import { createSecureContext, type SecureContext, type SecureContextOptions } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';

type Options = Pick<SecureContextOptions, 'ca' | 'cert' | 'key'>;

/** Only contexts with this many authorities are worth keeping. A kubeconfig's own CA is parsed in no time. */
const MANY_AUTHORITIES = 20;

let last: { options: Options; context: SecureContext } | undefined;

/**
 * Building a context parses every trusted certificate, which takes longer than most requests. A process that logs in
 * many times usually trusts the same ones each time, so the last context is used again if its options are the same.
 */
export function getSecureContext(options: Options): SecureContext {
  if (last && isDeepStrictEqual(last.options, options)) return last.context;
  const context = createSecureContext(options);
  if (Array.isArray(options.ca) && options.ca.length >= MANY_AUTHORITIES) last = { options, context };
  return context;
}
