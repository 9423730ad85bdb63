import { access, constants } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Config } from '../config/config.ts';
import { SweepState } from '../engine/guards/sweep-state.ts';
import { resolveStateDir, resolveSweepJournalFile } from '../journal/location.ts';
import { hasCode, messageOf, startLifetime } from '../plugin/index.ts';
import { pluralize } from '../core/words.ts';
import type { Runtime } from '../targets/runtime.ts';
import { resolveEndpoint, type Setup } from './endpoint.ts';
import { readLive } from './live/sources.ts';
import { openStore } from './state/store.ts';

const CHECK_TIMEOUT_MS = 60_000;

export interface SetupCheck {
  name: string;
  ok: boolean;
  detail: string;
}

/** Checks what a sweep needs apart from the clouds. It writes nothing, and calls no webhook. */
export async function checkSweepSetup(runtime: Runtime, config: Config, parent?: AbortSignal): Promise<SetupCheck[]> {
  const setup = { runtime, config };
  const swept = config.targets.filter(({ sweep }) => sweep).map(({ name }) => name);
  if (!swept.length) return [];
  const { signal, end } = startLifetime(parent, CHECK_TIMEOUT_MS);
  const check = (name: string, run: () => Promise<string>): Promise<SetupCheck> =>
    run().then(
      (detail) => ({ name, ok: true, detail }),
      (error: unknown) => ({ name, ok: false, detail: runtime.secrets.redact(messageOf(error)) }),
    );
  const journal = resolveSweepJournalFile(setup.runtime, setup.config);
  const checks = [
    ...swept.map((target) => check(`state of ${target}`, () => checkState(setup, target, signal))),
    check('journal', async () => (journal === undefined ? 'written to stderr' : checkWritable(journal))),
    ...config.live.map((source, index) =>
      check(`live[${index}]`, async () => {
        const { wanted, clusterObjects, errors } = await readLive(
          { runtime, config: { ...config, live: [source] } },
          signal,
        );
        if (errors.length) throw new Error(errors.join('; '));
        return pluralize(wanted.size + clusterObjects.length, 'live cluster');
      }),
    ),
    ...(config.notify.length ? [] : [check('notify', async () => 'none is set, so nobody is told before a deletion')]),
    ...config.notify.map((webhook, index) =>
      check(
        `notify[${index}]`,
        async () => `${(await resolveEndpoint(webhook, setup)).origin} (no test message was sent)`,
      ),
    ),
  ];
  return Promise.all(checks).finally(end);
}

async function checkState(setup: Setup, target: string, signal: AbortSignal): Promise<string> {
  if (!setup.config.state.kubernetes) await checkWritable(resolveStateDir(setup.runtime, setup.config));
  const store = await openStore(setup);
  const documents = store.peek(target, signal);
  const { marks, warnings, doubt } = await SweepState.load(documents).finally(() => store.close());
  if (doubt ?? warnings[0]) throw new Error(doubt ?? warnings[0]);
  return `${pluralize(marks.size, 'deletion notice')} in ${documents.where('state')}`;
}

/** A path that does not exist yet can be made if the nearest folder above it can be written. */
async function checkWritable(path: string): Promise<string> {
  await access(path, constants.W_OK).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT') && dirname(path) !== path) return checkWritable(dirname(path));
    throw error;
  });
  return path;
}
