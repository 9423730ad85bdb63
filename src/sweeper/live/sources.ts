import type { LiveSourceConfig } from '../../config/schema.ts';
import { createLiveReading, type LiveReading, describeUnreadSource } from '../../engine/guards/ports.ts';
import { decodeText } from '../../files/text.ts';
import { looksGenerated, messageOf } from '../../plugin/index.ts';
import { callEndpoint, openKubernetes, type Setup } from '../endpoint.ts';
import { readClusterApi } from './cluster-api.ts';
import { readHive } from './hive.ts';
import { identifyHub, identifyManagementCluster } from './hub.ts';
import { parseIdList } from './id-list.ts';
import { readLiveFile } from './live-file.ts';

export async function readLive(setup: Setup, signal: AbortSignal): Promise<LiveReading> {
  const reading = createLiveReading();
  for (const source of setup.config.live) {
    try {
      await readSource(source, setup, reading, signal);
    } catch (error) {
      reading.errors.push(describeUnreadSource(messageOf(error)));
    }
  }
  return reading;
}

async function readSource(
  { file, url, token, caFile, hive, clusterApi }: LiveSourceConfig,
  setup: Setup,
  reading: LiveReading,
  signal: AbortSignal,
): Promise<void> {
  const addList = async (text: string, name: string): Promise<void> => {
    const entries = (await parseIdList(text, name)).map((id) => id.toLowerCase());
    for (const id of entries) reading.wanted.set(id, `it is listed in ${name}`);
    if (entries.length && !entries.some(looksGenerated)) reading.oddLists.push({ name, entries });
  };
  if (file !== undefined) {
    const path = setup.config.resolve(file);
    await addList(await readLiveFile(path, signal), path);
  }
  if (url !== undefined) {
    const headers = { accept: 'application/json, text/plain, */*', 'cache-control': 'no-cache' };
    const request = { service: 'live list', method: 'GET', headers, signal };
    const { status, headers: got, body, label } = await callEndpoint({ url, token, caFile }, setup, request);
    if (status !== 200) throw new Error(`${label} answered HTTP ${status}`);
    if (/html/i.test(got['content-type'] ?? '')) throw new Error(`${label} answered with a web page`);
    if (/rel="?next/i.test(got.link ?? '')) throw new Error(`${label} answered with only the first of several pages`);
    await addList(decodeText(Buffer.from(body), label), label);
  }
  if (hive) {
    const client = await openKubernetes(hive, setup, signal);
    try {
      const hub = await identifyHub(client, JSON.stringify(hive), signal);
      await readHive(client, reading, signal);
      reading.hubs.push(hub);
    } finally {
      await client.close();
    }
  }
  if (clusterApi) {
    const client = await openKubernetes(clusterApi, setup, signal);
    try {
      const hub = await identifyManagementCluster(client, JSON.stringify({ clusterApi }), signal);
      reading.clusterObjects = reading.clusterObjects.concat(await readClusterApi(client, signal));
      reading.hubs.push(hub);
    } finally {
      await client.close();
    }
  }
}
