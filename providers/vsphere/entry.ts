import type { ProviderEntry, SettingSpec } from 'cloudreap/plugin';

const defineListSetting = (key: string, placeholder: string, description: string): SettingSpec => ({
  key,
  type: 'strings',
  placeholder,
  description,
});

export const vsphere: ProviderEntry = {
  name: 'vsphere',
  settings: [
    defineListSetting('vcenter', 'host', 'the vCenter (default: from metadata.json or GOVC_URL); repeatable'),
    defineListSetting('vcenterUser', '[host=]name', 'the user name (default: from metadata.json or GOVC_USERNAME)'),
    defineListSetting('vcenterPasswordEnv', '[host=]var', 'the environment variable that holds the password'),
    {
      key: 'vcenterPasswordFile',
      type: 'string',
      placeholder: 'file',
      description: 'the file that holds the password',
    },
    defineListSetting('vcenterCa', 'file', 'the CA certificates to trust (default: GOVC_TLS_CA_CERTS)'),
    defineListSetting('vcenterThumbprint', '[host=]hex', 'trust the certificate with this SHA-256 or SHA-1 thumbprint'),
    { key: 'vcenterInsecure', type: 'boolean', description: 'accept any certificate (default: GOVC_INSECURE)' },
    {
      ...defineListSetting(
        'vmTag',
        '[category/]name',
        'for a cluster without ownership tags, treat the VMs with this tag as its machines',
      ),
      describesCluster: true,
    },
    {
      ...defineListSetting(
        'vmFolder',
        'path',
        'for a cluster without ownership tags, treat the VMs under this folder as its machines',
      ),
      describesCluster: true,
      purges: { noun: 'VM folder', takes: 'path', description: 'the vSphere VM folder to empty, such as /dc/vm/ci' },
    },
  ],
  detect: (env) => Boolean(env.GOVC_URL),
  load: async () => (await import('./provider.ts')).provider,
};
