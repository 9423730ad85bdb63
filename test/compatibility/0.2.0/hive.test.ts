// Hive's Job is upgraded between two tries, so today's code finds the ConfigMaps of 0.2.0.
import { expect, it } from 'vitest';
import { JOB_RECORD, prepareJob } from './cases.ts';
import { RUNNING } from './scenes.ts';
import { readFixture, runLater } from './support.ts';

const OPTIONS = { provider: 'openstack', usesSockets: true };

it("the next try obeys the settings, and takes the suspect that the last try's record lists", () =>
  runLater(OPTIONS, async (world) => {
    // Without its name the volume is no longer suspected, so only the record can lead to it.
    const suspect = world.addSuspect();
    world.writeTags(suspect, { name: 'scratch' });
    const { namespace, runJob } = await prepareJob(world, readFixture(world, 'hive/config-maps.json'));
    const { code, stderr } = await runJob();
    expect(code, stderr).toBe(0);
    expect(world.listRemoved()).toEqual(readFixture(world, 'hive/finished.json').removed);
    expect(world.listKeys()).not.toContain(suspect);
    expect(world.front.log.map(({ service }) => service)).not.toContain('key-manager');
    expect(namespace.dataOf(JOB_RECORD)).toMatchObject({ cluster: RUNNING, outcome: 'destroyed', exitCode: '0' });
  }));

it("a try that ends in an error leaves the last try's report and suspects in the record", () =>
  runLater(OPTIONS, async (world) => {
    const configMaps = readFixture(world, 'hive/config-maps.json');
    const { namespace, runJob } = await prepareJob(world, configMaps);
    namespace.secret('credentials', {});
    expect((await runJob()).code).toBe(2);
    const { cluster, report, taken } = configMaps[JOB_RECORD];
    expect(namespace.dataOf(JOB_RECORD)).toMatchObject({ cluster, report, taken, outcome: 'error' });
  }));
