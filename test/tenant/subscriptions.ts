// Several simulated subscriptions behind one login.
import { AzureCloud, SUBSCRIPTION } from '../../simulators/azure/cloud.ts';
import { Front, json, type SimRequest } from '../../simulators/shared/server.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';

/** Each simulator believes that it is the one subscription, so its id is exchanged on the way in and out. */
export function subscriptions(...names: string[]) {
  const all = names.map((name, index) => ({
    name,
    id: `5ab5c21b-0000-4000-8000-00000000000${index}`,
    cloud: new AzureCloud(),
  }));
  const [{ cloud: first }] = all;
  for (const { cloud } of all) Object.assign(cloud, { directory: first.directory });
  const front = new Front({
    classify: (request) => first.classify(request),
    handle(request: SimRequest) {
      if (request.url.pathname === '/subscriptions') {
        const value = all.map(({ id, name }) => ({ subscriptionId: id, displayName: name, state: 'Enabled' }));
        return json(200, { value });
      }
      const one = all.find(({ id }) => request.url.pathname.includes(id));
      if (!one) return first.handle(request);
      const inward = (text: string) => text.replaceAll(one.id, SUBSCRIPTION);
      const reply = one.cloud.handle({
        ...request,
        url: new URL(inward(request.url.href)),
        body: inward(request.body),
      });
      return JSON.parse(JSON.stringify(reply).replaceAll(SUBSCRIPTION, one.id));
    },
  });
  const io = { env: { ...ENV, AZURE_SUBSCRIPTION_ID: all[0].id }, providers: [azureAt(front)] };
  return { all, front, io, flags: ['--provider', 'azure', ...FLAGS] };
}
