// Reads test/fixtures/recorded/, whose README describes the files.
import { readdirSync, readFileSync } from 'node:fs';
import type { KubeObject } from '../../simulators/kubernetes/objects.ts';
import type { Item } from '../providers/openstack/support/inventory.ts';
import type { Service } from '../providers/openstack/support/session.ts';

const FOLDER = new URL('../fixtures/recorded/', import.meta.url);
const ID_OR_ADDRESS = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{32}\b|\b\d+\.\d+\.\d+\.\d+\b/g;

export interface Write {
  seq: number;
  service: Service;
  method: string;
  path: string;
  /** The microversion, such as `compute 2.53`. */
  version?: string;
  body?: any;
  status: number;
  made?: object;
}

export type ApiServerName = 'openshift' | 'workload' | 'management';

function readJson(path: string) {
  return JSON.parse(readFileSync(new URL(path, FOLDER), 'utf8'));
}

function readEveryProducer<Entry>(file: string): Entry[] {
  const folders = readdirSync(FOLDER, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.flatMap(({ name }) => readJson(`${name}/${file}`));
}

export const recording = {
  lab: readJson('lab.json'),
  /** Those that the cloud accepted, in their order. */
  writes: readEveryProducer<Write>('writes.json')
    .filter(({ status }) => status >= 200 && status < 300)
    .sort((a, b) => a.seq - b.seq),
  resources: readEveryProducer<Item>('resources.json'),
  objects: readEveryProducer<{ server: ApiServerName; object: KubeObject }>('kubernetes.json'),
};

export function listIds(value: unknown): string[] {
  return JSON.stringify(value ?? '').match(ID_OR_ADDRESS) ?? [];
}

/** Maps the recording's ids and addresses to those of a replay. */
export class IdMap {
  readonly #ids = new Map<string, string>();

  translate<Value>(value: Value): Value {
    return value && JSON.parse(JSON.stringify(value).replace(ID_OR_ADDRESS, (id) => this.#ids.get(id) ?? id));
  }

  /** Pairs each string in a recorded reply with the one at the same place in the new reply. */
  learn(recorded: any, replayed: any) {
    if (typeof recorded === 'string') {
      if (replayed) this.#ids.set(recorded, replayed);
      return;
    }
    for (const [key, inner] of Object.entries<any>(recorded ?? {})) {
      // Neutron lists a new group's two rules in any order.
      const isRule = Array.isArray(recorded) && inner.ethertype;
      this.learn(inner, isRule ? replayed?.find(({ ethertype }) => ethertype === inner.ethertype) : replayed?.[key]);
    }
  }
}
