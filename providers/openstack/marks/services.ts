// The Services and Ingresses that the controllers' names and descriptions speak of.
import type { Purpose } from 'cloudreap/plugin';
import type { BaseRecord } from '../client/records.ts';

/** The controller cuts a name or a description here. */
const LONGEST_TEXT = 255;
const NAME = /^kube_(service|ingress)_.*_([^_]+)_([^_]+)$/s;
const OF_SERVICE = /^(?:Floating IP for )?Kubernetes external service (\S+\/\S+)(?: from cluster \S*)?$/;
const OF_INGRESS = /^(?:Floating IP for )?Kubernetes [Ii]ngress (\S+) in namespace (\S+) from cluster /;

function objectsIn(text: string): string[] {
  const [, type, namespace, name] = NAME.exec(text) ?? [];
  if (type) return [`${type} ${namespace}/${name}`];
  const [service, ingress] = [OF_SERVICE.exec(text), OF_INGRESS.exec(text)];
  return service ? [`service ${service[1]}`] : ingress ? [`ingress ${ingress[2]}/${ingress[1]}`] : [];
}

/** Undefined unless one of the texts names a Service or an Ingress. */
export function servicePurpose(
  texts: readonly (string | null | undefined)[],
  more?: Partial<Purpose>,
): Purpose | undefined {
  const given = texts.flatMap((text) => text || []);
  const objects = [...new Set(given.flatMap(objectsIn))];
  if (!objects.length) return undefined;
  const isCut = given.some((text) => NAME.test(text) && Buffer.byteLength(text) >= LONGEST_TEXT);
  return {
    type: 'service',
    objects,
    ...more,
    ...(isCut && { inUse: 'has a name that was cut, so its Service is unknown' }),
  };
}

/** The controller finds a Service's group by the uid alone, so a later Service of the same name has another. */
export function groupPurpose({ name }: BaseRecord): Purpose | undefined {
  const uid = /^lb-sg-([0-9a-f-]{36})-/.exec(name ?? '')?.[1];
  return uid === undefined ? servicePurpose([name]) : { type: 'service', names: [uid] };
}
