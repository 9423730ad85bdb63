import type { ProviderEntry } from 'cloudreap/plugin';

export const openstack: ProviderEntry = {
  name: 'openstack',
  settings: [
    {
      key: 'cloud',
      type: 'string',
      env: 'OS_CLOUD',
      picksPlace: true,
      placeholder: 'name',
      description: 'an entry of clouds.yaml; by default that of metadata.json, or OS_CLOUD',
    },
    {
      key: 'region',
      type: 'string',
      env: 'OS_REGION_NAME',
      picksPlace: true,
      placeholder: 'name',
      description: 'the region; by default OS_REGION_NAME, or that of the entry',
    },
    {
      key: 'project',
      type: 'string',
      picksPlace: true,
      placeholder: 'name',
      description: "a project's name or id; by default that of the login",
    },
    {
      key: 'allRegions',
      type: 'boolean',
      every: 'region',
      description: 'every region of the entry, or else of the catalog',
    },
    {
      key: 'allProjects',
      type: 'boolean',
      every: 'project',
      description: 'every project that the login may use; for an admin, every project',
    },
  ],
  detect: (env) => Boolean(env.OS_CLOUD || env.OS_AUTH_URL || env.OS_CLIENT_CONFIG_FILE),
  load: async () => (await import('./provider.ts')).provider,
};
