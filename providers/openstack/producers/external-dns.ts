// external-dns. It marks nothing in Designate itself, but writes a TXT record with its `--txt-owner-id` next to each
// record that it creates.
import type { DnsSubject, Producer } from './producer.ts';

const TYPE = '(a|aaaa|cname|ns|mx|ptr|srv|naptr|txt|dname)';
const TYPED_NAME = new RegExp(`^${TYPE}-(.+)$`);
const TYPE_AFTER_PREFIX = new RegExp(`(?<=[-._])(?=${TYPE}-(.+)$)`, 'g');
/** A TXT record under the record's own name never covers an AAAA record, and other types are managed only on request. */
const PLAIN_TYPES = ['A', 'CNAME'];

export const externalDns: Producer = {
  name: 'external-dns',
  source: 'https://github.com/kubernetes-sigs/external-dns/tree/2bf1bf8/registry',
  dns: { readOwner, defaultOwner: 'default', listSubjects },
};

/** See `NewLabelsFromStringPlain` in https://github.com/kubernetes-sigs/external-dns/blob/2bf1bf8/endpoint/labels.go */
function readOwner(text: string): string | undefined {
  const labels = text.replace(/^"|"$/g, '').split(',');
  if (!labels.includes('heritage=external-dns')) return undefined;
  return labels.flatMap((label) => /^external-dns\/owner=(.+)$/.exec(label)?.[1] ?? []).at(-1);
}

/** See `ToEndpointName` in https://github.com/kubernetes-sigs/external-dns/blob/2bf1bf8/registry/mapper/mapper.go */
function listSubjects(name: string): DnsSubject[] {
  const toSubject = ([, type = '', rest = '']: readonly string[], reading: DnsSubject['reading']): DnsSubject => ({
    name: rest,
    types: [type.toUpperCase()],
    reading,
  });
  const typed = TYPED_NAME.exec(name);
  return [
    // `txt-` is a common value of `--txt-prefix`, so it does not prove that the user's TXT record is the subject.
    ...(typed ? [toSubject(typed, typed[1] === 'txt' ? 'prefixed' : 'typed')] : []),
    // A host's own name can start like a type, as `mx-eu` does.
    { name, types: PLAIN_TYPES, reading: typed ? 'prefixed' : 'plain' },
    ...[...name.matchAll(TYPE_AFTER_PREFIX)].map((match) => toSubject(match, 'prefixed')),
  ];
}
