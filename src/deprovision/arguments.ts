// Parses hiveutil's arguments. Each legacy form is converted to the equivalent metadata.json.
import { checkSingleId } from '../operations/input.ts';
import { UsageError } from '../plugin/index.ts';
import { type ClusterMetadata, describeUnsupportedCloud } from '../targets/metadata.ts';

export interface HiveFlags {
  metadataJsonSecretName?: string;
  cloud?: string;
  azureCloudName?: string;
  azureResourceGroupName?: string;
  azureBaseDomainResourceGroupName?: string;
  vsphereVcenters?: string[];
  vsphereVcenter?: string;
}

export type Arguments = { form: 'metadata'; secret: string } | { form: 'legacy'; metadata: ClusterMetadata };

type Section = ClusterMetadata['section'];

/** An empty flag stays empty, which is how the installer writes "none". */
const LEGACY_FORMS = new Map<string, (flags: HiveFlags) => Section>([
  ['openstack', ({ cloud }): Section => ({ cloud })],
  [
    'azure',
    (flags): Section => ({
      cloudname: flags.azureCloudName,
      resourcegroupname: flags.azureResourceGroupName,
      basedomainresourcegroupname: flags.azureBaseDomainResourceGroupName,
    }),
  ],
  [
    'vsphere',
    ({ vsphereVcenters = [], vsphereVcenter = '' }): Section => {
      const hosts = [...vsphereVcenters.flatMap((list) => list.split(',')), ...vsphereVcenter.split('::')];
      return { vcenters: hosts.filter(Boolean).map((vcenter) => ({ vcenter })) };
    },
  ],
]);

export const CLOUDS: readonly string[] = [...LEGACY_FORMS.keys()];

/** `words` holds the operands and, from the first unknown flag on, every argument that is not a known flag. */
export function readArguments(flags: HiveFlags, words: readonly string[]): Arguments {
  const [provider, cluster, ...rest] = words;
  if (provider !== undefined && !provider.startsWith('-') && !LEGACY_FORMS.has(provider))
    throw new UsageError(describeUnsupportedCloud(provider, CLOUDS));
  const unknown = words.find((word) => word.startsWith('-'));
  if (unknown !== undefined)
    throw new UsageError(`deprovision does not support the flag ${unknown.replace(/=.*/s, '')}`);

  const secret = flags.metadataJsonSecretName;
  const [owner] = [...LEGACY_FORMS].find(([name, form]) => name !== provider && isGiven(form(flags))) ?? [];
  if (owner) throw new UsageError(`the flags for ${owner} can only be used with "deprovision ${owner} ID"`);
  if (secret && provider === undefined) return { form: 'metadata', secret };
  const form = LEGACY_FORMS.get(provider ?? '');
  if (secret || !form || provider === undefined || cluster === undefined || rest.length) {
    throw new UsageError(
      `deprovision needs either --metadata-json-secret-name, or a cloud (${CLOUDS.join(', ')}) followed by one infra id`,
    );
  }
  return { form: 'legacy', metadata: { provider, cluster: checkSingleId(cluster), section: form(flags) } };
}

/** Hive names the metadata Secret after the ClusterDeployment. In the legacy form, the infra id stands in for its name. */
export function getDeploymentName(args: Arguments): string {
  return args.form === 'legacy' ? args.metadata.cluster : args.secret.replace(/-metadata-json$/, '');
}

function isGiven(section: Section): boolean {
  return Object.values(section).flat().some(Boolean);
}
