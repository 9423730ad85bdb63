// Builds the checks that `doctor` shows for each of a cloud's services.
import type { Check } from '../core/doctor.ts';
import type { InventoryIndex } from '../core/inventory.ts';
import { option, passOption, phrase, type Phrase, type Wording } from '../core/phrase.ts';
import type { Gap } from '../plugin/index.ts';
import type { Target } from './target.ts';

/**
 * Failed listings and login errors arrive as text, from any provider. The first pattern that matches selects the
 * advice.
 */
const ADVICE: readonly [RegExp, Phrase][] = [
  [
    /certificate|\bTLS\b|\bSSL\b|thumbprint/i,
    "add the cloud's CA certificate to the connection settings or to NODE_EXTRA_CA_CERTS",
  ],
  [
    /ENOTFOUND|EAI_AGAIN|ECONN|E(HOST|NET)UNREACH|ETIMEDOUT|connection|cannot (reach|resolve)|no (reply|answer|response)|complete response|not responding|timed out/i,
    'check that the address is correct and that this machine can reach it. Look at DNS, the firewall, HTTPS_PROXY and NO_PROXY',
  ],
  [
    /\b403\b|forbidden|denied|permission|privilege|AuthorizationFailed|not authori[sz]ed/i,
    'give this login a role with read access',
  ],
  [/\b401\b|unauthori[sz]ed|password|expired/i, 'check that the credentials are for this cloud and have not expired'],
  [/\b(429|498)\b|throttl|too many requests/i, phrase`lower the request rate with ${option('rate')}`],
  [/\b5\d\d\b/, "run again later, or tell the cloud's operator that the service is failing"],
];

export function chooseAdvice(message: string, otherwise: Phrase): Phrase {
  return ADVICE.find(([pattern]) => pattern.test(message))?.[1] ?? otherwise;
}

/**
 * Returns a check for each service. One scan is enough for this, because an audit or a destroy reads the same listings.
 */
export function checkServices(target: Target, inventory: InventoryIndex, services: readonly string[]): Check[] {
  const counts = target.counts();
  const metered = Object.keys(counts).length > 0;
  const names = new Set([...services, ...inventory.gaps.map(({ service }) => service)]);
  return [...names].flatMap((name): Check[] => {
    if (target.skipped.includes(name)) return [{ name, status: 'skipped', detail: 'skipped at your request' }];
    const gaps = inventory.gaps.filter(({ service }) => service === name);
    if (gaps.length) return gaps.map((gap) => describeGap(gap, target.wording));
    const { requests = 0, throttled = 0 } = counts[name] ?? {};
    if (metered && !requests) {
      return [
        {
          name,
          status: 'skipped',
          detail: 'not checked, because the cloud does not have this service or a scan does not need it',
        },
      ];
    }
    if (!throttled) return [{ name, status: 'ok', detail: 'readable' }];
    const detail = `readable, but it throttled ${throttled} of ${requests} requests`;
    const remedy = target.wording.say(phrase`lower the request rate with ${option('rate', `${name}=N`)}`);
    return [{ name, status: 'warning', detail, remedy }];
  });
}

function describeGap({ service, scope, message }: Gap, wording: Wording): Check {
  const advice = chooseAdvice(message, phrase`run again with ${option('logLevel', 'debug')} to see the requests`);
  const remedy = wording.say(phrase`${advice}. To continue without this service, ${passOption('skip', service)}`);
  return { name: service, status: 'failed', detail: `could not list ${scope}: ${message}`, remedy };
}
