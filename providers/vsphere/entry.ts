import type { ProviderEntry, SettingSpec } from 'cloudreap/plugin';

const list = (key: string, placeholder: string, description: string): SettingSpec => ({
  key,
  type: 'strings',
  placeholder,
  description,
});

export const vsphere: ProviderEntry = {
  name: 'vsphere',
  settings: [
    list('vcenter', 'host', 'a vCenter; repeatable; by default those of metadata.json, or GOVC_URL'),
    list('vcenterUser', '[host=]name', 'the user; by default that of metadata.json, or GOVC_USERNAME'),
    list('vcenterPasswordEnv', '[host=]variable', 'the variable that holds the password'),
    {
      key: 'vcenterPasswordFile',
      type: 'string',
      placeholder: 'file',
      description: 'the file that holds the password',
    },
    list('vcenterCa', 'file', 'CA certificates to trust; by default GOVC_TLS_CA_CERTS'),
    list('vcenterThumbprint', '[host=]hex', "pin the certificate's SHA-256 or SHA-1 thumbprint"),
    { key: 'vcenterInsecure', type: 'boolean', description: 'accept any certificate; by default GOVC_INSECURE' },
    {
      ...list('vmTag', '[category/]name', "for a cluster with no mark: the VMs with this tag are the cluster's"),
      describesCluster: true,
    },
    {
      ...list('vmFolder', 'path', "for a cluster with no mark: the VMs below this folder are the cluster's"),
      describesCluster: true,
    },
  ],
  detect: (env) => Boolean(env.GOVC_URL),
  load: async () => (await import('./provider.ts')).provider,
};
