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
    defineListSetting('vcenter', 'host', 'a vCenter; repeatable; by default those of metadata.json, or GOVC_URL'),
    defineListSetting('vcenterUser', '[host=]name', 'the user; by default that of metadata.json, or GOVC_USERNAME'),
    defineListSetting('vcenterPasswordEnv', '[host=]variable', 'the variable that holds the password'),
    {
      key: 'vcenterPasswordFile',
      type: 'string',
      placeholder: 'file',
      description: 'the file that holds the password',
    },
    defineListSetting('vcenterCa', 'file', 'CA certificates to trust; by default GOVC_TLS_CA_CERTS'),
    defineListSetting('vcenterThumbprint', '[host=]hex', "pin the certificate's SHA-256 or SHA-1 thumbprint"),
    { key: 'vcenterInsecure', type: 'boolean', description: 'accept any certificate; by default GOVC_INSECURE' },
    {
      ...defineListSetting(
        'vmTag',
        '[category/]name',
        "for a cluster with no mark: the VMs with this tag are the cluster's",
      ),
      describesCluster: true,
    },
    {
      ...defineListSetting(
        'vmFolder',
        'path',
        "for a cluster with no mark: the VMs below this folder are the cluster's",
      ),
      describesCluster: true,
    },
  ],
  detect: (env) => Boolean(env.GOVC_URL),
  load: async () => (await import('./provider.ts')).provider,
};
