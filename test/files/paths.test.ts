import { expect, it, vi } from 'vitest';
import { resolvePath } from '../../src/files/paths.ts';

vi.mock(import('node:os'), async (original) => ({
  ...(await original()),
  homedir() {
    throw new Error('uv_os_homedir returned ENOENT');
  },
}));

it('a user id with no account and no HOME still resolves ~', () => {
  expect(resolvePath('~/.config', { env: {}, cwd: '/work' })).toBe('/.config');
  expect(resolvePath('~/.config', { env: { HOME: '/home/me' }, cwd: '/work' })).toBe('/home/me/.config');
});
