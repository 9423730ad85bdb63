import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseDocument } from '../../src/files/document.ts';
import { fromKubeconfig } from '../../src/kubernetes/kubeconfig.ts';
import { scratchDir } from '../support/cli.ts';

async function openUntrusted(cluster: object, user: object) {
  const content = {
    'current-context': 'a',
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
    clusters: [{ name: 'a', cluster: { server: 'https://127.0.0.1:1', ...cluster } }],
    users: [{ name: 'a', user }],
  };
  const document = await parseDocument(JSON.stringify(content), 'the Secret');
  return fromKubeconfig([{ ...document, path: 'the Secret' }], { isUntrusted: true });
}

describe.each([undefined, '', null])('with the same key set to %j in the other section', (decoy) => {
  it.each([
    ['cluster', 'certificate-authority'],
    ['user', 'client-certificate'],
    ['user', 'client-key'],
    ['user', 'tokenFile'],
  ])("the %s's %s is refused", async (section, key) => {
    const file = join(scratchDir(), 'private');
    writeFileSync(file, 'private');
    const named = { [key]: file };
    const other = { [key]: decoy };
    const opening = section === 'cluster' ? openUntrusted(named, other) : openUntrusted(other, named);
    await expect(opening).rejects.toThrow(`"${key}" is refused in a kubeconfig from a Secret`);
  });

  it.each(['exec', 'auth-provider'])('%s runs no program', async (key) => {
    const trace = join(scratchDir(), 'ran');
    const exec = { command: 'touch', args: [trace] };
    const user = { [key]: key === 'exec' ? exec : { name: 'exec', config: { exec } } };
    await expect(openUntrusted({ [key]: decoy }, user)).rejects.toThrow(`"${key}" is refused`);
    expect(existsSync(trace)).toBe(false);
  });
});

it('empty keys beside a token name nothing, and are accepted', async () => {
  const access = await openUntrusted({ 'certificate-authority': '' }, { token: 'abc', tokenFile: '', exec: null });
  expect(await access.headers(new AbortController().signal)).toEqual({ authorization: 'Bearer abc' });
});
