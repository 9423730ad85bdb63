import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readClaims, readDescription, readTags } from '../../providers/openstack/marks/claims.ts';
import { parseTime } from '../../providers/openstack/marks/facts.ts';
import { stripNamespace } from '../../src/core/names/cluster-id.ts';
import type { Claim } from '../../src/plugin/index.ts';

const options = { seed: 1, numRuns: 300 };
const described = (description: string) => readDescription('security-group', { id: '1', description });
const tagged = (tag: string) => readTags([tag]);
const named = (name: string) => readClaims('load-balancer', { id: '1', name });
const clusters = (claims: Claim[]) => [...new Set(claims.map(({ cluster }) => stripNamespace(cluster)))];

/** As each producer writes it, with ID for the cluster. */
const MARKS: [string, (text: string) => Claim[]][] = [
  ['openshiftClusterID=ID', tagged],
  ['cloudreap-cluster=ID', tagged],
  ['openshift-machine-api-ID', tagged],
  ['kube_service_ID_shop_web', named],
  ['kube_ingress_ID_shop_web', named],
  ['openshiftClusterID=ID', described],
  ['Created by cluster-api-provider-openstack cluster ID', described],
  ['Created by cluster-api-provider-openstack cluster openshift-cluster-api-guests-ID', described],
  ['Kubernetes external service shop/web from cluster ID', described],
  ['Floating IP for Kubernetes external service shop/web from cluster ID', described],
  ['Security Group for shop/web Service LoadBalancer in cluster ID', described],
  ['Kubernetes Ingress web in namespace shop from cluster ID, version: 12', described],
];

const word = fc.stringMatching(/^[A-Za-z0-9][\w.-]{0,26}$/);
const noise = fc.string({ unit: fc.constantFrom('x', '2', '-', '.', ' ', '\n', '='), minLength: 1, maxLength: 4 });

describe.each(MARKS)('the mark %j', (template, read) => {
  const write = (id: string) => template.replace(/(?<=[=_ -])ID/, id);

  it('names exactly the cluster that it was written for', () => {
    const property = fc.property(word, (id) => {
      expect(clusters(read(write(id)))).toEqual([id]);
    });
    fc.assert(property, options);
  });

  it('does not name it once the id is longer, or the mark is only the end of the text', () => {
    const property = fc.property(word, noise, (id, extra) => {
      const lookalikes = [write(id + extra), write(extra + id), `x${extra}${write(id)}`];
      expect(clusters(lookalikes.flatMap(read))).not.toContain(id);
    });
    fc.assert(property, options);
  });
});

describe('any text', () => {
  const pieces = MARKS.flatMap(([template]) => template.split(/(?<=[=_ -])/));
  const texts = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...pieces, ',', '\n') }));

  it('is read without an error, and names only what it holds', () => {
    const property = fc.property(texts, (text) =>
      clusters([described, tagged, named].flatMap((read) => read(text))).every((cluster) => text.includes(cluster)),
    );
    fc.assert(property, { ...options, numRuns: 3000 });
  });

  it('gives a valid time or none', () => {
    const times = fc.oneof(fc.string(), fc.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{6})?(Z|\+0\d:00)?$/));
    const property = fc.property(times, (text) => !Number.isNaN(Date.parse(parseTime(text) ?? '2026-01-01T00:00:00Z')));
    fc.assert(property, { ...options, numRuns: 3000 });
  });
});
