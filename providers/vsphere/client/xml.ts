import { CloudError } from 'cloudreap/plugin';
import { XMLParser, XMLValidator } from 'fast-xml-parser';

/** A reference to a managed object, such as the `VirtualMachine` `vm-42`. */
export interface Ref {
  type: string;
  id: string;
}

/** An element, with every namespace prefix dropped. */
export class Xml {
  readonly name: string;
  readonly children: Xml[] = [];
  text = '';
  /** Its `xsi:type`. */
  type = '';
  /** Its plain `type` attribute, which only references have. */
  refType = '';

  constructor(name: string) {
    this.name = name;
  }

  get ref(): Ref {
    return { type: this.refType, id: this.text };
  }

  all(name: string): Xml[] {
    return this.children.filter((child) => child.name === name);
  }

  /** The first element at a dotted path. */
  at(path: string): Xml | undefined {
    const [first, ...rest] = path.split('.');
    const child = this.children.find(({ name }) => name === first);
    return rest.length ? child?.at(rest.join('.')) : child;
  }

  textAt(path: string): string | undefined {
    return this.at(path)?.text;
  }

  /** For what a reply cannot be understood without. */
  need(path: string): Xml {
    const found = this.at(path);
    if (!found) throw new CloudError('transient', `the reply's ${this.name} has no ${path}`);
    return found;
  }
}

type Parsed = { ':@'?: Record<string, string>; '#text'?: string } & Record<string, unknown>;

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  trimValues: false,
  processEntities: false,
  ignoreDeclaration: true,
  ignorePiTags: true,
  cdataPropName: '#cdata',
  jPath: false,
});
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** Throws a transient `CloudError` for anything but one whole document, so that a cut reply is never a short list. */
export function parseXml(text: string): Xml {
  try {
    if (!/^[^<]*(<\?[^>]*>\s*)?<!DOCTYPE/i.test(text) && XMLValidator.validate(text) === true) {
      const [root, ...others] = fill(new Xml(''), parser.parse(text) as Parsed[]).children;
      if (root && !others.length) return root;
    }
  } catch {
    // The parser's own message would quote the reply.
  }
  throw new CloudError('transient', 'the reply is not whole XML');
}

function fill(element: Xml, content: Parsed[]): Xml {
  for (const item of content) {
    const name = Object.keys(item).find((key) => key !== ':@') ?? '';
    if (name === '#text') element.text += decode(item['#text'] ?? '');
    else if (name === '#cdata') element.text += (item[name] as Parsed[])[0]?.['#text'] ?? '';
    else {
      const child = fill(new Xml(localName(name)), item[name] as Parsed[]);
      for (const [attribute, value] of Object.entries(item[':@'] ?? {})) {
        if (attribute === 'type') child.refType = decode(value);
        else if (attribute.endsWith(':type')) child.type = localName(value);
      }
      element.children.push(child);
    }
  }
  return element;
}

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

function decode(text: string): string {
  const decoded = text.replace(/&(?:#x([\da-fA-F]+)|#(\d+)|(amp|lt|gt|quot|apos));/g, (_all, hex, decimal, name) =>
    name ? (ENTITIES[name] ?? '') : String.fromCodePoint(hex ? Number.parseInt(hex, 16) : Number(decimal)),
  );
  // A slice would keep its whole page of XML alive for as long as the scan is.
  return decoded.length > 12 ? Buffer.from(decoded).toString() : decoded;
}

/** vCenter gives 1970, or an earlier year, for a time that it does not know. */
export function timeOf(text = ''): string | undefined {
  const time = Date.parse(text);
  return time > 0 ? new Date(time).toISOString() : undefined;
}

export function escapeXml(text: string): string {
  return text.replace(/[&<>"\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** An element around other elements. `name:Type` gives it an `xsi:type`. */
export function element(name: string, ...content: (string | readonly string[])[]): string {
  const [tag, type] = name.split(':');
  return `<${tag}${type ? ` xsi:type="${type}"` : ''}>${content.flat().join('')}</${tag}>`;
}

/** An element around text, or nothing for a value that is not set. */
export function leaf(name: string, value: string | number | boolean | undefined): string {
  return value === undefined ? '' : element(name, escapeXml(String(value)));
}

export function reference(name: string, { type, id }: Ref): string {
  return `<${name} type="${escapeXml(type)}">${escapeXml(id)}</${name}>`;
}

export function envelope(body: string, header = ''): string {
  const namespaces =
    'xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/" xmlns:xsd="http://www.w3.org/2001/XMLSchema" ' +
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"';
  const head = header && `<soapenv:Header>${header}</soapenv:Header>`;
  return `<?xml version="1.0" encoding="UTF-8"?><soapenv:Envelope ${namespaces}>${head}<soapenv:Body>${body}</soapenv:Body></soapenv:Envelope>`;
}
