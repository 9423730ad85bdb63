import type { Producer } from './producer.ts';

/** These have the form `<extension>/<type>`. The second replaced the first in vSphere 8.0 Update 3. */
const MANAGERS = new Set(['com.vmware.vim.eam/cluster-agent', 'VirtualCenter/vcls-entity']);

/** vSphere Cluster Services keeps a few small agent VMs running in every host cluster. */
export const vcls: Producer = {
  name: 'vcls',
  source: 'https://knowledge.broadcom.com/external/article?articleNumber=370219',
  makesSystemVms: true,
  // Other services deploy their VMs through the same agent manager, so the name has to match too.
  hasMadeVm: (name, { managedBy, managedAs }) => name.startsWith('vCLS') && MANAGERS.has(`${managedBy}/${managedAs}`),
};
