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
      ...defineTextSetting('subscription', 'id', "the subscription (default: the login's subscription)"),
      env: 'AZURE_SUBSCRIPTION_ID',
      picksPlace: true,
    },
    {
      key: 'allSubscriptions',
      type: 'boolean',
      every: 'subscription',
      description: 'cover every subscription that the login can see',
    },
    {
      ...defineTextSetting(
        'resourceGroup',
        'name',
        'the existing resource group that the cluster was installed in. It also chooses between two clusters with the same name',
      ),
      describesCluster: true,
      purges: {
        noun: 'resource group',
        takes: 'names',
        description:
          'the Azure resource group to empty, or a pattern with * and ?, which also deletes the groups; repeatable',
      },
    },
    {
      ...defineTextSetting('baseDomainResourceGroup', 'name', "the resource group of the cluster's public DNS zone"),
      onlyAffectsTeardown: true,
    },
    {
      key: 'wholeGroup',
      type: 'boolean',
      description: "also delete the resources in the cluster's resource group that belong to no cluster",
      onlyAffectsTeardown: true,
    },
    defineTextSetting(
      'azureCloud',
      'name',
      'AzurePublicCloud (the default), AzureUSGovernmentCloud or AzureChinaCloud',
    ),
    defineTextSetting(
      'azureLogin',
      'method',
      'how to log in: file, environment, workload-identity, cli or managed-identity (default: the first that is set up)',
    ),
    defineTextSetting(
      'azureAuthFile',
      'file',
      'an osServicePrincipal.json, or the output of "az ad sp create-for-rbac" (default: AZURE_AUTH_LOCATION)',
    ),
    defineTextSetting(
      'armEndpoint',
      'url',
      'a custom Resource Manager endpoint. Set AZURE_AUTHORITY_HOST to its login endpoint',
    ),
    defineTextSetting('graphEndpoint', 'url', 'the Microsoft Graph endpoint to use with --arm-endpoint'),
    defineTextSetting('armCaFile', 'file', 'the CA certificates to trust for the Azure endpoints, in PEM'),
  ],
  detect: (env) =>
    Boolean(env.AZURE_AUTH_LOCATION || env.AZURE_CLIENT_ID || env.AZURE_TENANT_ID || env.AZURE_SUBSCRIPTION_ID),
  load: async () => (await import('./provider.ts')).provider,
};
