import type { ProviderEntry, SettingSpec } from 'cloudreap/plugin';

const defineTextSetting = (key: string, placeholder: string, description: string): SettingSpec => ({
  key,
  type: 'string',
  placeholder,
  description,
});

export const azure: ProviderEntry = {
  name: 'azure',
  settings: [
    {
      ...defineTextSetting('subscription', 'id', 'the subscription; by default that of the login'),
      env: 'AZURE_SUBSCRIPTION_ID',
      picksPlace: true,
    },
    {
      key: 'allSubscriptions',
      type: 'boolean',
      every: 'subscription',
      description: 'every subscription that the login sees',
    },
    {
      ...defineTextSetting(
        'resourceGroup',
        'name',
        "the cluster's group, if it was given one; it picks one of two clusters of the same name",
      ),
      describesCluster: true,
    },
    defineTextSetting('baseDomainResourceGroup', 'name', "the group of the cluster's public DNS zone"),
    {
      key: 'wholeGroup',
      type: 'boolean',
      description: "also delete what no cluster claims in the cluster's own group",
    },
    defineTextSetting(
      'azureCloud',
      'name',
      'AzurePublicCloud (the default), AzureUSGovernmentCloud or AzureChinaCloud',
    ),
    defineTextSetting('azureLogin', 'method', 'file, environment, workload-identity, cli or managed-identity'),
    defineTextSetting(
      'azureAuthFile',
      'file',
      'an osServicePrincipal.json, or what az ad sp create-for-rbac prints; by default AZURE_AUTH_LOCATION',
    ),
    defineTextSetting('armEndpoint', 'url', 'another Resource Manager; AZURE_AUTHORITY_HOST names its login'),
    defineTextSetting('graphEndpoint', 'url', 'Microsoft Graph, for use with --arm-endpoint'),
    defineTextSetting('armCaFile', 'file', 'PEM certificates to trust for these endpoints'),
  ],
  detect: (env) =>
    Boolean(env.AZURE_AUTH_LOCATION || env.AZURE_CLIENT_ID || env.AZURE_TENANT_ID || env.AZURE_SUBSCRIPTION_ID),
  load: async () => (await import('./provider.ts')).provider,
};
