import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { toSentence } from '../core/words.ts';
import { type KubernetesObject, objectMeta } from '../kubernetes/client.ts';
import { messageOf } from '../plugin/index.ts';
import { sanitizeLine } from '../report/plain.ts';
import type { Runtime } from '../targets/runtime.ts';
import type { ManagementApi } from './api.ts';
import { formatPath, type InfraObject } from './objects.ts';

const MAX_MESSAGE_LENGTH = 1024;
/** Kubernetes drops an Event after an hour, so one that still applies is sent again before then. */
const REPEAT_MS = 30 * 60_000;
const storedEvent = z.object({ metadata: objectMeta });

export interface Notice {
  /** One word, as in the Reason column of `kubectl describe`. */
  reason: string;
  message: string;
  isWarning?: boolean;
}

/** Reports what happens to one infrastructure cluster, in the log and as Events on that object. */
export class Events {
  readonly #api: ManagementApi;
  readonly #runtime: Runtime;
  /** The latest Event of each reason. */
  readonly #sent = new Map<string, { message: string; at: number }>();

  constructor(api: ManagementApi, runtime: Runtime) {
    this.#api = api;
    this.#runtime = runtime;
  }

  /** It never rejects, because a namespace that is being deleted accepts no Event. */
  async send(infra: InfraObject, { reason, isWarning, ...notice }: Notice, signal: AbortSignal): Promise<void> {
    const { log, secrets } = this.#runtime;
    const message = toSentence(sanitizeLine(secrets.redact(notice.message)));
    const last = this.#sent.get(reason);
    if (last?.message === message && Date.now() - last.at < REPEAT_MS) return;
    const object = `${infra.kind} ${formatPath(infra)}`;
    log[isWarning ? 'warn' : 'info']({ object, reason }, message);
    if (this.#api.isDryRun) return;

    const { apiVersion, kind, metadata } = infra;
    const { name, namespace, uid } = metadata;
    const time = new Date(this.#api.client.now()).toISOString().replace(/\.\d+/, '');
    const event = {
      metadata: { name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${randomBytes(8).toString('hex')}` },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      type: isWarning ? 'Warning' : 'Normal',
      reason,
      message: message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH - 3)}...` : message,
      source: { component: 'cloudreap' },
      firstTimestamp: time,
      lastTimestamp: time,
      count: 1,
    };
    try {
      await this.#api.client.store<KubernetesObject>(
        `/api/v1/namespaces/${namespace}/events`,
        event,
        storedEvent,
        signal,
      );
      this.#sent.set(reason, { message, at: Date.now() });
    } catch (error) {
      if (!signal.aborted) log.warn({ object, error: messageOf(error) }, 'could not create an Event');
    }
  }
}
