import { z } from 'zod';
import { DEFAULT_LIMITS } from '../core/sweep/types.ts';
import type { ProviderEntry, SettingSpec } from '../plugin/index.ts';
import { priceList } from './prices.ts';
import { positiveNumber, duration, filePath, flag, oneOf, secret, text, integer } from './values.ts';

const NOTICE_EVENTS = ['marked', 'spared', 'destroyed', 'blocked', 'failing', 'orphaned', 'pruned'] as const;

const limits = z.strictObject({
  clusters: integer(0)
    .optional()
    .describe(
      `The maximum number of clusters that one pass may destroy in a target. The default is ${DEFAULT_LIMITS.clusters}.`,
    ),
  resources: integer(0)
    .optional()
    .describe(
      `The maximum number of resources that one pass may delete in a target. The default is ${DEFAULT_LIMITS.resources}.`,
    ),
});

const kubeconfigContext = text
  .optional()
  .describe("The context to use. The default is the kubeconfig's current context.");

const prune = z.strictObject({
  select: z
    .array(text)
    .min(1, 'must list at least one cluster id or pattern')
    .optional()
    .describe("Patterns for the ids of the clusters that may be pruned. The default is the sweep's `select`."),
  olderThan: duration()
    .prefault('24h')
    .describe('How long an orphan must have been unchanged before it is deleted, like `--older-than`.'),
  kinds: z
    .array(text)
    .min(1, 'must list at least one kind')
    .optional()
    .describe('Prune only these kinds of resource, like `--kind`. The default is every kind that holds no data.'),
  kubeconfigs: z
    .array(
      z.union([
        filePath.transform((kubeconfig) => ({ kubeconfig })),
        z.strictObject({
          kubeconfig: filePath.describe('The path of the kubeconfig.'),
          context: kubeconfigContext,
        }),
      ]),
    )
    .default([])
    .describe(
      'Kubeconfigs of the clusters and of their management clusters. Each is a path, or a `kubeconfig` with a `context`. A teardown also uses them: it asks its own cluster what to keep, and never deletes data that another of these clusters refers to.',
    ),
  hiveKubeconfigs: flag
    .prefault(false)
    .describe("Read each cluster's admin kubeconfig from Hive. This needs a `hive` source under `live`."),
  limits: z
    .strictObject({
      resources: integer(0).prefault(100).describe('If a cluster has more orphans than this, none of them is deleted.'),
      percent: integer(0, 100)
        .prefault(25)
        .describe("If more than this percentage of a cluster's resources are orphans, none of them is deleted."),
    })
    .prefault({})
    .describe('Safety limits for each pruned cluster.'),
});

const patterns = z.array(text).min(1, 'must list at least one name or pattern').optional();
const kinds = z.array(text).min(1, 'must list at least one kind').optional();

const purge = z.strictObject({
  projects: patterns.describe(
    'Patterns for the names or ids of the projects or subscriptions to purge. `*` and `?` are wildcards, and letter case matters. It is required with `allProjects` or `allSubscriptions`, and for an OpenStack target that has no `project`.',
  ),
  resourceGroups: patterns.describe(
    'On Azure, where it is required: the resource groups to purge, like `--resource-group`.',
  ),
  vmFolder: text.optional().describe('On vSphere, where it is required: the VM folder to purge, like `--vm-folder`.'),
  olderThan: duration('1ms')
    .optional()
    .describe(
      'A resource that is older than this is due for deletion. Without `olderThan`, a resource is due only once the time in its `cloudreap-expires` tag has passed.',
    ),
  kinds: kinds.describe('Purge only these kinds of resource, like `--kind`.'),
  excludeKinds: kinds.describe('Keep these kinds of resource, like `--exclude-kind`.'),
  data: flag.prefault(false).describe('Also delete volumes, snapshots and other data, like `--data`.'),
});

const sweep = z.strictObject({
  select: z
    .array(text)
    .min(1, 'must list at least one cluster id or pattern')
    .optional()
    .describe(
      'Patterns for the ids of the clusters that may be swept. `*` and `?` are wildcards, and letter case matters. It is required, unless there is a `purge` block.',
    ),
  ttl: duration('1ms')
    .optional()
    .describe(
      'A cluster that is older than this is due for deletion, even if it is running. Without `ttl`, no cluster is due because of its age alone.',
    ),
  minAge: duration()
    .prefault('1h')
    .describe(
      'A cluster that has no servers left is due for deletion once it is older than this, even if that is before `ttl`. Set it higher than your longest install.',
    ),
  grace: duration()
    .prefault('30m')
    .describe(
      "The time between a cluster's deletion notice and its teardown. A change also applies to notices that were already sent.",
    ),
  maxExtension: duration('1ms')
    .optional()
    .describe(
      "The longest time by which `cloudreap extend` may postpone a cluster's deletion, counted from now. A sweep honours a longer tag only for this long, counted from when it first saw the tag or from the latest `extend`. By default there is no limit.",
    ),
  timeout: duration('1ms')
    .prefault('30m')
    .describe("The time limit for the scan. Each cluster's teardown gets the same limit again."),
  dueIfUnknown: flag
    .prefault(false)
    .describe(
      'Make a cluster that Cluster API created due after `minAge` if no live source lists it, even if it is running. This needs a `clusterApi` source under `live` for every management cluster whose clusters match `select`.',
    ),
  dueIfUnknownToHive: flag
    .prefault(false)
    .describe(
      'Make a cluster due after `minAge` if neither Hive nor another live source knows it. This needs a `hive` source under `live`.',
    ),
  keepData: flag
    .prefault(false)
    .describe(
      'Keep volumes, snapshots, shares, containers and disks, like `--keep-data`. Root volumes are still deleted.',
    ),
  deleteRetained: flag
    .prefault(false)
    .describe(
      'Also delete the resources that a Retain policy or a keep-floatingip annotation would keep, like `--delete-retained`.',
    ),
  limits: limits.optional().describe('Overrides the top-level `limits` for this target, key by key.'),
  prune: prune
    .optional()
    .describe(
      'Also delete the orphans of running clusters, which are resources that the cluster no longer refers to. Write `{}` to use the defaults.',
    ),
  purge: purge
    .optional()
    .describe('Also delete the resources that belong to no cluster, once they are old enough or have expired.'),
});

const byService = (value: z.ZodType<number>): z.ZodType<number | Record<string, number>> =>
  z.union([value, z.record(z.string(), value)]);

const PROVIDER_DESCRIPTION =
  'The kind of cloud: `openstack`, `azure`, `vsphere`, or a provider that `providers` loads.';

export const commonTarget = z.strictObject({
  name: z
    .string()
    .regex(
      /^[A-Za-z0-9][\w.-]{0,62}$/,
      'must start with a letter or digit, and have at most 63 letters, digits, ".", "_" and "-"',
    )
    .describe(
      'The name that `--target`, the state, the metrics and the notices use. It has at most 63 letters, digits, `.`, `_` and `-`. If the state is on Kubernetes, use only lower-case letters, digits and `-`.',
    ),
  provider: text.describe(PROVIDER_DESCRIPTION),
  skip: z
    .array(text)
    .optional()
    .describe(
      'Services that are not read, like `--skip`. A skipped service does not count as a failed listing. A sweep refuses to skip a service that lists servers, networks or their keep tags.',
    ),
  rate: byService(positiveNumber)
    .optional()
    .describe(
      'The maximum number of requests per second. Give one number for every service, or a map such as `{ network: 20, "*": 5 }`.',
    ),
  concurrency: byService(integer(1))
    .optional()
    .describe(
      'The maximum number of requests in flight at once. Give one number for every service, or a map as for `rate`.',
    ),
  prices: filePath
    .optional()
    .describe(
      "The path of this target's own price list, which replaces the top-level `prices`. It must have the same currency.",
    ),
  sweep: sweep
    .optional()
    .describe(
      'Allows `sweep` and `daemon` to delete clusters in this target without asking. A target without this block is never swept.',
    ),
});

function buildSettingSchema({ type, placeholder, description }: SettingSpec): z.ZodType {
  const string = placeholder === 'file' ? filePath : text;
  const strings = z.union([z.array(string), string.transform((one) => [one])]);
  return { string, boolean: flag, strings }[type].optional().describe(description);
}

export function buildSettingSchemas(specs: readonly SettingSpec[]): Record<string, z.ZodType> {
  return Object.fromEntries(specs.map((spec) => [spec.key, buildSettingSchema(spec)]));
}

export function buildTargetSchema({ name, settings }: ProviderEntry): z.ZodType<TargetSection> {
  return z.strictObject({
    ...buildSettingSchemas(settings),
    ...commonTarget.shape,
    provider: z.literal(name).describe(PROVIDER_DESCRIPTION),
  });
}

const tagKey = text.regex(/^[^=*]*$/, 'must be a whole tag key, without a value or a wildcard');
const markKey = tagKey.regex(
  /^(?!cloudreap-)/,
  'must not start with "cloudreap-", because cloudreap reserves those tag keys',
);

export const keepRule = z
  .strictObject({
    cluster: text.optional().describe('A pattern for a cluster id.'),
    id: text.optional().describe("A resource's exact id. Letter case is ignored."),
    name: text.optional().describe("A pattern for a resource's name."),
    kind: text.optional().describe('A pattern for a kind of resource, such as `volume` or `floating-ip`.'),
    tag: text
      .optional()
      .describe('A pattern for a tag or a metadata item, as `key` or `key=value`. Letter case is ignored.'),
  })
  .refine((rule) => Object.keys(rule).length > 0, 'needs at least one of these keys: cluster, id, name, kind, tag');

const kubernetesLogin = {
  kubeconfig: filePath
    .optional()
    .describe(
      "The kubeconfig to log in with. The default is `KUBECONFIG`, then the pod's service account, then `~/.kube/config`.",
    ),
  context: kubeconfigContext,
};

const liveSource = z
  .strictObject({
    file: filePath
      .optional()
      .describe(
        'A file that lists the ids of the clusters in use. Update it by renaming a new file over it, because a half-written list looks complete.',
      ),
    url: z
      .union([text, secret])
      .optional()
      .describe(
        'A URL that lists the ids of the clusters in use. Write it as text, or as a secret if it contains credentials.',
      ),
    token: secret.optional().describe('A bearer token to send to `url`.'),
    caFile: filePath.optional().describe('A file of PEM certificates to trust for `url`.'),
    hive: z
      .strictObject(kubernetesLogin)
      .optional()
      .describe('The Kubernetes cluster that runs Hive. Write `{}` to use the default login.'),
    clusterApi: z
      .strictObject(kubernetesLogin)
      .optional()
      .describe('A management cluster of Cluster API. Write `{}` to use the default login.'),
  })
  .refine(...oneOf('file', 'url', 'hive', 'clusterApi'))
  .refine(
    ({ url, token, caFile }) => url !== undefined || !(token ?? caFile),
    'can have token and caFile only together with url',
  );

const state = z
  .strictObject({
    dir: text
      .optional()
      .describe(
        'The folder for the state files and locks. The default is `$XDG_STATE_HOME/cloudreap`, or `~/.local/state/cloudreap`. Two configs that use the same target name each need their own folder.',
      ),
    kubernetes: z
      .strictObject({
        ...kubernetesLogin,
        namespace: text
          .optional()
          .describe('The namespace for the ConfigMaps and Leases. The default is that of the pod or the context.'),
        leaseDuration: duration('3s')
          .prefault('1m')
          .describe('How long other replicas wait before they take over the targets of a replica that has died.'),
      })
      .optional()
      .describe(
        'Store the state in ConfigMaps instead of `dir`, with a Lease for each target. Write `{}` to use the default login.',
      ),
    journal: text
      .optional()
      .describe(
        'The journal file, which `cloudreap history` reads. Every command that uses this config writes to it. The default is `journal.jsonl` in `dir`. With `kubernetes`, sweeps write to stderr by default.',
      ),
  })
  .refine(({ dir, kubernetes }) => !(dir && kubernetes), 'can have dir or kubernetes, but not both');

const webhook = z.strictObject({
  type: z.enum(['webhook', 'slack']).default('webhook').describe('The format of the message.'),
  url: secret.describe("The webhook's URL. Messages and logs show only its origin."),
  token: secret.optional().describe('A bearer token to send to the webhook.'),
  caFile: filePath.optional().describe('A file of PEM certificates to trust for the webhook.'),
  events: z
    .array(z.enum(NOTICE_EVENTS))
    .min(1, 'must list at least one event')
    .default([...NOTICE_EVENTS])
    .describe(
      'The events to send. `marked` is the deletion notice: the grace period starts only after every webhook that gets it has accepted it.',
    ),
});

const schedule = z.strictObject({
  cron: text.describe('A cron pattern with five fields, or with six if the first is the seconds.'),
  timezone: text.default('UTC').describe('The IANA time zone of the pattern, such as `Europe/Prague`.'),
});

/** This URL is sent to everyone who gets a notice, so it must not hold credentials. */
const publicUrl = text.regex(
  /^https?:\/\/[^\s@/<>|]+(\/[^\s<>|]*)?$/,
  'must be an http or https URL, without a user name or password',
);

const owners = z.strictObject({
  tags: z
    .array(tagKey)
    .optional()
    .describe("Tag keys, such as `owner`, whose value names a cluster's owner. Notices show that value."),
  helpUrl: publicUrl.optional().describe('A page that tells owners what to do. Deletion notices link to it.'),
});

const daemon = z.strictObject({
  url: publicUrl.optional().describe("The URL at which people reach the daemon's page. Notices link to it."),
  host: text
    .default('127.0.0.1')
    .describe('The address on which the daemon serves its health checks, metrics and report.'),
  port: integer(0, 65_535).prefault(9464).describe('The port to listen on. `0` picks a free port.'),
  drain: duration().prefault('25s').describe('How long running teardowns may continue after SIGTERM.'),
});

export const providerList = z
  .array(text)
  .nullish()
  .describe(
    'Modules that add providers. The default export of each is a `ProviderEntry`. A name that starts with `.`, `/` or `~` is a path. Any other name is a package that is installed next to the config or next to cloudreap. The modules run with your credentials, so protect the config as you would a script.',
  );

const TARGETS_DESCRIPTION =
  "The projects, subscriptions and vCenters to work on. A target also takes its provider's settings. Without them, the provider reads its usual environment variables.";

/** The keys that a target accepts depend on its provider, so the loader validates each target separately. */
export const configFile = z.strictObject({
  version: integer(1, 1).optional().describe('The version of the config format. The only version is `1`.'),
  providers: providerList,
  targets: z.array(z.unknown()).min(1, 'must list at least one target').describe(TARGETS_DESCRIPTION),
  marks: z
    .array(markKey)
    .nullish()
    .describe('Your own ownership tags, for every target: tag keys, such as `ci-job`, whose value is a cluster id.'),
  keep: z
    .array(keepRule)
    .nullish()
    .describe(
      'No command deletes a resource that matches one of these keep rules, in any target. A rule needs at least one key, and all of its keys must match.',
    ),
  limits: limits
    .optional()
    .describe(
      'Safety limits for one pass of a sweep in one target, across all its projects and regions. A pass that would exceed either limit starts no teardown in that target, and exits with 3. `0` allows nothing. A limit can be raised, but not turned off.',
    ),
  live: z
    .array(liveSource)
    .nullish()
    .describe(
      'Sources that list the clusters in use, for every target. A listed cluster is never due. If a source cannot be read, cloudreap chooses no cluster for deletion. Each source has exactly one of `file`, `url`, `hive` and `clusterApi`.',
    ),
  state: state.optional().describe('Where sweeps store their state and the journal.'),
  notify: z.array(webhook).nullish().describe('Webhooks that receive notices from sweeps.'),
  owners: owners.prefault({}).describe('What notices say about the owners of clusters.'),
  prices: z
    .union([filePath, priceList])
    .optional()
    .describe(
      'A price list, or the path of a file that holds one, like `--prices`. Audits, plans, notices and metrics then show monthly costs.',
    ),
  schedule: z
    .union([text, schedule])
    .optional()
    .describe(
      'When the daemon sweeps. The daemon requires it. `schedule: "*/15 * * * *"` is short for a `cron` pattern in UTC.',
    ),
  daemon: daemon.prefault({}).describe('Settings for `cloudreap daemon`.'),
});

export type ConfigFile = z.output<typeof configFile>;
export type TargetSection = z.output<typeof commonTarget>;
export type LiveSourceConfig = z.output<typeof liveSource>;
export type StateConfig = z.output<typeof state>;
export type WebhookConfig = z.output<typeof webhook>;
export type Schedule = z.output<typeof schedule>;

/** Builds the JSON Schema for editors. A target whose provider is not in `providers` may have any additional keys. */
export function buildConfigJsonSchema(providers: readonly ProviderEntry[]): object {
  const outside = z.looseObject({
    ...commonTarget.shape,
    provider: z
      .string()
      .meta({ not: { enum: providers.map(({ name }) => name) } })
      .describe(PROVIDER_DESCRIPTION),
  });
  const targets = z
    .array(z.union([...providers.map(buildTargetSchema), outside]))
    .min(1)
    .describe(TARGETS_DESCRIPTION);
  return z.toJSONSchema(configFile.extend({ targets }).meta({ title: 'cloudreap config' }), {
    io: 'input',
    target: 'draft-7',
    // YAML reads a bare 0 as a number.
    override({ jsonSchema }) {
      if (jsonSchema.pattern?.startsWith('^(0|')) {
        jsonSchema.anyOf = [{ type: 'string', pattern: jsonSchema.pattern }, { const: 0 }];
        delete jsonSchema.type;
        delete jsonSchema.pattern;
      }
    },
  });
}
