import { CloudError } from 'cloudreap/plugin';
import { SaxesParser } from 'saxes';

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
    const dot = path.indexOf('.');
    if (dot === -1) return this.children.find(({ name }) => name === path);
    return this.at(path.slice(0, dot))?.at(path.slice(dot + 1));
  }

  textAt(path: string): string | undefined {
    return this.at(path)?.text;
  }

  /** Like `at`, but throws a transient error if the element is missing. */
  need(path: string): Xml {
    const found = this.at(path);
    if (!found) throw new CloudError('transient', `the ${this.name} element in the response has no ${path}`);
    return found;
  }
}

const MAX_DEPTH = 1000;
/** XML forbids control characters, but one in a VM's name must not make the whole inventory unreadable. */
const CONTROL_COMPLAINT = 'disallowed character.';

/**
 * Throws a transient `CloudError` unless the text is one complete document, so that a truncated reply is never mistaken
 * for a short list.
 */
export function parseXml(text: string): Xml {
  try {
    return parseRoot(decodeControlReferences(text));
  } catch {
    // The parser's own message would quote the reply.
    throw new CloudError('transient', 'the response is truncated or is not valid XML');
  }
}

function parseRoot(text: string): Xml {
  const parser = new SaxesParser({ position: false });
  const document = new Xml('');
  const open = [document];
  const innermost = (): Xml => open[open.length - 1] as Xml;
  const addText = (piece: string): void => {
    innermost().text += piece;
  };
  parser.on('opentag', ({ name, attributes }) => {
    const child = new Xml(stripPrefix(name));
    for (const attribute in attributes) {
      const value = attributes[attribute] as string;
      if (attribute === 'type') child.refType = value;
      else if (attribute.endsWith(':type')) child.type = stripPrefix(value);
    }
    innermost().children.push(child);
    if (open.push(child) > MAX_DEPTH) parser.fail('nested too deeply');
  });
  parser.on('closetag', () => open.pop());
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('doctype', () => parser.fail('SOAP allows no document type'));
  parser.on('error', (error) => {
    // The parser reports a `<` in an attribute with the same message, and that does mean a damaged reply.
    if (error.message !== CONTROL_COMPLAINT || text[parser.position - 1] === '<') throw error;
  });
  parser.write(text).close();
  return document.children[0] as Xml;
}

/**
 * The parser can continue after a raw control character, but not after a reference such as `&#1;`, so those are decoded
 * first. It handles references to tabs and line ends itself.
 */
function decodeControlReferences(text: string): string {
  return text.replace(/&#(x[\da-fA-F]+|\d+);/g, (reference, digits) => {
    const code = Number(`0${digits}`);
    return code < 32 && ![9, 10, 13].includes(code) ? String.fromCharCode(code) : reference;
  });
}

function stripPrefix(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** vCenter gives 1970, or an earlier year, for a time that it does not know. */
export function parseTime(text = ''): string | undefined {
  const time = Date.parse(text);
  return time > 0 ? new Date(time).toISOString() : undefined;
}

export function escapeXml(text: string): string {
  return text.replace(/[&<>"\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Builds an element that contains other elements. A name of the form `name:Type` gives it an `xsi:type`. */
export function element(name: string, ...content: (string | readonly string[])[]): string {
  const [tag, type] = name.split(':');
  return `<${tag}${type ? ` xsi:type="${type}"` : ''}>${content.flat().join('')}</${tag}>`;
}

/** Builds an element that contains text, or returns an empty string if the value is undefined. */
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
