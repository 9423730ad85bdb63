import { CloudError, hasCode } from 'cloudreap/plugin';
import { parseEmbeddedFault } from './faults.ts';
import type { Call, Soap } from './soap.ts';
import { element, leaf, type Ref, reference, type Xml } from './xml.ts';

const PAGE_SIZE = 500;

/** One object of a retrieval. A property that is not set is absent. */
export interface Content {
  ref: Ref;
  properties: Map<string, Xml>;
  /** This is set if a property could not be read. An absent property may then still have a value. */
  fault?: CloudError;
  /** The properties that could not be read. */
  unread: string[];
}

export interface Query extends Pick<Call, 'dialect'> {
  /** The property paths to read, by managed object type. */
  properties: Readonly<Record<string, readonly string[]>>;
  /** Builds the `objectSet` elements from the `ServiceContent`. */
  objects(content: Xml): string[];
}

export function buildObjectSet(ref: Ref, traversal: readonly string[] = []): string {
  return element('objectSet', reference('obj', ref), leaf('skip', false), traversal);
}

/** Reads every page, and omits objects that do not exist. `digest` converts each object into a result. */
export function retrieve<Item>(
  soap: Soap,
  query: Query,
  digest: (content: Content) => Item,
  signal: AbortSignal,
): Promise<Item[]> {
  const propSets = Object.entries(query.properties).map(([type, paths]) =>
    element(
      'propSet',
      leaf('type', type),
      paths.map((path) => leaf('pathSet', path)),
    ),
  );
  // A page token is valid only in its session, so a new session starts from the first page.
  return soap.session.use(signal, async (ticket) => {
    const on = ticket.content.need('propertyCollector').ref;
    const spec = element(
      'specSet',
      propSets,
      query.objects(ticket.content),
      leaf('reportMissingObjectsInResults', true),
    );
    let call = { method: 'RetrievePropertiesEx', args: [spec, element('options', leaf('maxObjects', PAGE_SIZE))] };
    const items: Item[] = [];
    const seen = new Set<string>();
    for (;;) {
      const seenBefore = seen.size;
      const page = (await soap.callWith(ticket, { ...call, dialect: query.dialect, on, signal })).at('returnval');
      for (const content of (page?.all('objects') ?? []).map(parseContent)) {
        seen.add(content.ref.id);
        // A retrieval without a valid session still succeeds, and reports the problem only as a fault on each object.
        if (hasCode(content.fault, 'NotAuthenticated')) throw content.fault;
        if (!hasCode(content.fault, 'ManagedObjectNotFound')) items.push(digest(content));
      }
      const token = page?.textAt('token');
      if (!token) return items;
      if (seen.size === seenBefore)
        throw new CloudError('transient', 'the vCenter kept returning pages without any new objects');
      call = { method: 'ContinueRetrievePropertiesEx', args: [leaf('token', token)] };
    }
  });
}

function parseContent(object: Xml): Content {
  const { ref } = object.need('obj');
  const properties = new Map<string, Xml>();
  for (const property of object.all('propSet')) {
    const value = property.at('val');
    if (value) properties.set(property.need('name').text, value);
  }
  const missing = object.at('missingSet');
  const fault = missing && parseEmbeddedFault(`reading ${missing.textAt('path')} of ${ref.id}`, missing.at('fault'));
  return { ref, properties, fault, unread: object.all('missingSet').map((one) => one.textAt('path') ?? '') };
}
