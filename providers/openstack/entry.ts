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
      description: 'the entry of clouds.yaml (default: from metadata.json or OS_CLOUD)',
    },
    {
      key: 'region',
      type: 'string',
      env: 'OS_REGION_NAME',
      picksPlace: true,
      placeholder: 'name',
      description: 'the region (default: from OS_REGION_NAME or clouds.yaml)',
    },
    {
      key: 'project',
      type: 'string',
      picksPlace: true,
      placeholder: 'name',
      description: "the project's name or id (default: the login's project)",
      purges: { noun: 'project', takes: 'target', description: 'the OpenStack project to empty, by name or id' },
    },
    {
      key: 'allRegions',
      type: 'boolean',
      every: 'region',
      description: 'cover every region that clouds.yaml lists, or else every region in the service catalog',
    },
    {
      key: 'allProjects',
      type: 'boolean',
      every: 'project',
      description: 'cover every project that the login can use, which for an admin is all of them',
    },
  ],
  detect: (env) => Boolean(env.OS_CLOUD || env.OS_AUTH_URL || env.OS_CLIENT_CONFIG_FILE),
  load: async () => (await import('./provider.ts')).provider,
};
