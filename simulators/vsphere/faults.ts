import { element, envelope, leaf } from '../../providers/vsphere/client/xml.ts';
import type { SimReply } from '../shared/server.ts';

/** A refusal, named as vSphere names it. */
export class Fault extends Error {
  readonly type: string;
  /** The elements that this type of fault has. */
  readonly #fields: string;

  constructor(type: string, message = '', fields = '') {
    super(message);
    this.type = type;
    this.#fields = fields;
  }

  /** Renders the fault as a `LocalizedMethodFault`. */
  embed(name: string): string {
    return element(name, element(`fault:${this.type}`, this.#fields), leaf('localizedMessage', this.message));
  }

  reply(): SimReply {
    const detail = element('detail', element(`${this.type}Fault:${this.type}`, this.#fields));
    const content = leaf('faultcode', 'ServerFaultCode') + leaf('faultstring', this.message) + detail;
    return buildXmlReply(500, envelope(`<soapenv:Fault>${content}</soapenv:Fault>`));
  }
}

export function buildXmlReply(status: number, body: string, headers: Record<string, string> = {}): SimReply {
  return { status, headers: { 'content-type': 'text/xml; charset=utf-8', ...headers }, body };
}

export function buildSoapReply(method: string, content: string, headers?: Record<string, string>): SimReply {
  return buildXmlReply(200, envelope(element(`${method}Response`, content)), headers);
}
