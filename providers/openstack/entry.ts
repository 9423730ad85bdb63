import type { ProviderEntry } from 'cloudreap/plugin';

export const openstack: ProviderEntry = {
  name: 'openstack',
  settings: [
    {
      key: 'cloud',
      type: 'string',
      env: 'OS_CLOUD',
      placeholder: 'name',
      description: 'an entry of clouds.yaml; by default that of metadata.json, or OS_CLOUD',
    },
    {
      key: 'region',
      type: 'string',
      env: 'OS_REGION_NAME',
      placeholder: 'name',
      description: 'the region; by default OS_REGION_NAME, or that of the entry',
    },
  ],
  detect: (env) => Boolean(env.OS_CLOUD || env.OS_AUTH_URL || env.OS_CLIENT_CONFIG_FILE),
  load: async () => (await import('./provider.ts')).provider,
};
