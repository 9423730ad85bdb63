import { type AzureKind, COMPUTE_API } from './shared/kind.ts';

export const image: AzureKind = {
  needs: ['scale-set'],
  name: 'image',
  type: 'Microsoft.Compute/images',
  ...COMPUTE_API,
  hidesUsers: true,
  listing: 'if-offered',
  describe: () => ({ unusedEvidence: 'no running machine in this subscription was created from it' }),
};
