import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

// Providers import the kit by its public name, which would otherwise lead to the last build.
const alias = { 'cloudreap/plugin': fileURLToPath(new URL('src/plugin/index.ts', import.meta.url)) };
const shared = { alias, setupFiles: ['test/support/loopback-only.ts'] };

/** These take the longest of the real tests, so they start first and the others run beside them. */
const LONGEST = ['/scenarios.real.test.ts', '/controller.real.test.ts', '/purge/scenes.real.test.ts'];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (LONGEST.some((end) => moduleId.endsWith(end)) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: '100%',
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          ...shared,
          name: 'unit',
          setupFiles: [...shared.setupFiles, 'test/support/unit-setup.ts'],
          // Files share a process, since loading and warming up the code again for each would double the time.
          isolate: false,
          // The tests make much short-lived garbage, which a larger young generation collects more cheaply.
          execArgv: ['--max-semi-space-size=64'],
          restoreMocks: true,
          tags: [{ name: 'long', description: 'Generated runs, which `npm test` leaves to `npm run test:long`.' }],
          include: ['test/**/*.test.ts'],
          exclude: ['test/**/*.real.test.ts'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        test: {
          ...shared,
          name: 'real',
          include: ['test/**/*.real.test.ts'],
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
