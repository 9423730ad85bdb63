import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { expect, it, onTestFinished, vi } from 'vitest';
import { resolvePath } from '../../src/files/paths.ts';

it('a user id with no account and no HOME still resolves ~', () => {
  const homedir = vi.spyOn(os, 'homedir').mockImplementation(() => {
    throw new Error('uv_os_homedir returned ENOENT');
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    homedir.mockRestore();
    syncBuiltinESMExports();
  });
  expect(resolvePath('~/.config', { env: {}, cwd: '/work' })).toBe('/.config');
  expect(resolvePath('~/.config', { env: { HOME: '/home/me' }, cwd: '/work' })).toBe('/home/me/.config');
});
