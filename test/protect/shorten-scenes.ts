// An owner takes back a mistyped extension, on any cloud.
import { expect } from 'vitest';
import { type Cloud, MINE, sweeping } from './scenes.ts';

/** The one cluster exists, and is due. */
export async function expectExtensionCanBeTakenBack(cloud: Cloud) {
  const { pass, owner } = await sweeping(cloud);
  await owner('extend', MINE, '--for', '200d');
  // A cluster that the cloud does not date has no age in the first pass.
  await pass();
  const { outcome, notBefore } = await owner('extend', MINE, '--for', '2d', '--shorten');
  expect([outcome, Math.round((Date.parse(notBefore) - Date.now()) / 3_600_000)]).toEqual(['done', 48]);
  expect((await pass())[MINE]).toMatchObject({ state: 'not-due', reason: expect.stringContaining(notBefore) });

  const cancelled = await owner('extend', MINE, '--cancel');
  expect([cancelled.outcome, cancelled.notBefore]).toEqual(['done', undefined]);
  expect([(await pass())[MINE].state, (await pass())[MINE].state]).toEqual(['marked', 'destroyed']);
}
