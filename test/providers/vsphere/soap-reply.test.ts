import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readSoapReply } from '../../../providers/vsphere/client/faults.ts';
import { element, envelope, leaf, parseXml, reference, Xml } from '../../../providers/vsphere/client/xml.ts';
import { Fault } from '../../../simulators/vsphere/faults.ts';
import { CloudError } from '../../../src/plugin/index.ts';

const SEEDED = { seed: 5, numRuns: 1000 };
const text = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.constantFrom('0012', 'true', ' padded ', '&amp;', '&#37;', ']]>', '<a>', '1e3', 'a\r\nb', '__proto__'),
);
const buildReply = (names: string[]) =>
  envelope(
    element(
      'GetResponse',
      element('returnval', ...names.map((name) => leaf('name:Name', name) + reference('obj', { type: 'T', id: name }))),
    ),
  );
const replies = fc.array(text, { maxLength: 4 }).map(buildReply);

function outcome(reply: string) {
  try {
    return readSoapReply('Get', reply);
  } catch (error) {
    return { thrown: error };
  }
}

const refused = { thrown: expect.objectContaining({ name: 'CloudError', kind: 'transient' }) };

describe('a SOAP reply', () => {
  it('gives back any text exactly', () => {
    const property = fc.property(fc.array(text), (names) => {
      const found = (outcome(buildReply(names)) as Xml).need('returnval');
      expect(found.all('name').map((name) => [name.type, name.text])).toEqual(names.map((name) => ['Name', name]));
      expect(found.all('obj').map(({ ref }) => ref)).toEqual(names.map((id) => ({ type: 'T', id })));
    });
    fc.assert(property, SEEDED);
  });

  it('is refused when it is cut anywhere', () => {
    const property = fc.property(replies, (reply) => {
      for (let end = 0; end < reply.length; end++) expect(outcome(reply.slice(0, end))).toEqual(refused);
    });
    fc.assert(property, { ...SEEDED, numRuns: 10 });
  });

  it('is a response, a fault or a classified refusal, however it is damaged', () => {
    const junk = fc.oneof(
      text,
      fc.constantFrom(
        '<',
        '>',
        '</',
        '<![CDATA[',
        '<!--',
        '<?',
        '&#x110000;',
        '<__proto__/>',
        '<constructor>x</constructor>',
        '"',
      ),
    );
    const original = fc.oneof(
      replies,
      text.map((message) => new Fault('NoPermission', message).reply().body),
    );
    const property = fc.property(
      original,
      fc.array(fc.tuple(fc.noBias(fc.nat(2000)), fc.nat(12), junk), { maxLength: 3 }),
      (reply, edits) => {
        const damaged = edits.reduce(
          (all, [at, cut, put]) => all.slice(0, at % all.length) + put + all.slice((at % all.length) + cut),
          reply,
        );
        const result = outcome(damaged);
        if (result instanceof Xml) expect(result.name).toBe('GetResponse');
        else if (!(result instanceof CloudError)) expect(result).toEqual(refused);
      },
    );
    fc.assert(property, { ...SEEDED, numRuns: 4000 });
  });

  it.each([
    ['HTML', '<html><body>Sign in</body></html>'],
    ['the answer to another call', envelope(element('OtherResponse'))],
    ['two documents', buildReply([]) + element('more')],
    ['entities of its own', `<!DOCTYPE a [<!ENTITY x "y">]>${buildReply(['a']).replace(/^<\?.*?>/, '')}`],
    ['an attribute that runs on', envelope(element('GetResponse', '<a type="T/><b/><c type=T"/>'))],
    ['tags that do not match', envelope(element('GetResponse', '<a><b></a></b>'))],
    ['endless nesting', envelope(element('GetResponse', '<a>'.repeat(50_000), '</a>'.repeat(50_000)))],
  ])('is refused when it is %s', (_what, reply) => {
    expect(outcome(reply)).toEqual(refused);
  });

  it('may hold control characters, as a name that anybody chose can', () => {
    expect(parseXml('<a>\u001b&#27;&#x7;&#13;&amp;#1;</a>').text).toBe('\u001b\u001b\u0007\r&#1;');
  });

  it('may use any prefix, CDATA and every kind of character reference', () => {
    const root = parseXml('<s:a xmlns:_X="u" _X:type="vim25:T" type="R">&lt;&#37;&#x41;&amp;lt;<![CDATA[&lt;]]></s:a>');
    expect(root).toMatchObject({ name: 'a', type: 'T', refType: 'R', text: '<%A&lt;&lt;' });
  });
});
