import { z } from 'zod';
import type { ProviderEntry, SettingSpec } from '../plugin/index.ts';
import { positiveNumber, duration, filePath, flag, oneOf, secret, text, integer } from './values.ts';

const NOTICE_EVENTS = ['marked', 'spared', 'destroyed', 'blocked', 'failing', 'orphaned', 'pruned'] as const;

const limits = z.strictObject({
  clusters: integer(0).optional().describe('Clusters that one pass may destroy in a target. The default is 10.'),
  resources: integer(0).optional().describe('Resources that one pass may remove in a target. The default is 5000.'),
});

const prune = z.strictObject({
  select: z
    .array(text)
    .min(1, 'must name at least one cluster or pattern')
    .optional()
    .describe("The cluster ids that may be pruned. By default the sweep's."),
  olderThan: duration().prefault('24h').describe('An orphan must have been unchanged for this long.'),
  kinds: z
    .array(text)
    .min(1, 'must name at least one kind')
    .optional()
    .describe('Only these kinds. By default all but data.'),
  kubeconfigs: z
    .array(
      z.union([
        filePath.transform((kubeconfig) => ({ kubeconfig })),
        z.strictObject({ kubeconfig: filePath, context: text.optional() }),
      ]),
    )
    .default([])
    .describe('Of the clusters, and of their management clusters.'),
  hiveKubeconfigs: flag.default(false).describe("Read each cluster's admin kubeconfig from the Hive sources."),
  limits: z
    .strictObject({
      resources: integer(0).default(100).describe('With more orphans than this, a cluster loses none.'),
      percent: integer(0, 100).default(25).describe('The same, as a share of its resources.'),
    })
    .prefault({}),
});

const sweep = z.strictObject({
  select: z
    .array(text)
    .min(1, 'must name at least one cluster or pattern')
    .describe('The cluster ids that may be swept. * and ? are wildcards.'),
  ttl: duration('1ms').optional().describe('A cluster older than this is due. Without it, age alone makes none due.'),
  minAge: duration().prefault('1h').describe('A cluster older than this is due when it has no server left.'),
  grace: duration().prefault('30m').describe('The wait between marking a cluster and destroying it.'),
  maxExtension: duration('1ms')
    .optional()
    .describe(
      'The longest time by which extend may postpone a cluster, counted from now. By default there is no limit.',
    ),
  timeout: duration('1ms').prefault('30m').describe("The time limit for the scan, and for each cluster's teardown."),
  dueIfUnknownToHive: flag.default(false).describe('A cluster that Hive does not know is due after minAge.'),
  keepData: flag
    .default(false)
    .describe('Keep volumes, snapshots, shares, containers and disks, but not root volumes.'),
  deleteRetained: flag.default(false).describe('Also delete what a Retain policy or keep-floatingip would keep.'),
  limits: limits.optional().describe('Replaces the top-level limits for this target.'),
  prune: prune.optional().describe('Also remove the orphans of running clusters.'),
});

const byService = (value: z.ZodType<number>): z.ZodType<number | Record<string, number>> =>
  z.union([value, z.record(z.string(), value)]);

export const commonTarget = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z0-9][\w.-]{0,62}$/, 'must be up to 63 letters, digits, ".", "_" and "-", and start with no sign')
    .describe('For --target, the state, the metrics and the notices.'),
  provider: text,
  skip: z.array(text).optional().describe('Services to leave unread. They are no gap.'),
  rate: byService(positiveNumber).optional().describe('Requests a second: one number, or one for each service.'),
  concurrency: byService(integer(1)).optional().describe('Requests in flight: one number, or one for each service.'),
  sweep: sweep.optional().describe('Only a target with this block is swept.'),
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
  return z.strictObject({ ...buildSettingSchemas(settings), ...commonTarget.shape, provider: z.literal(name) });
}

const tagKey = text.regex(/^[^=*]*$/, "must be a tag's whole key, with no value and no pattern");
const markKey = tagKey.regex(/^(?!cloudreap-)/, 'is a key that cloudreap reads by itself');

export const keepRule = z
  .strictObject({
    cluster: text.optional().describe('A cluster id. * and ? are wildcards.'),
    id: text.optional().describe("A resource's id."),
    name: text.optional().describe("A resource's name. * and ? are wildcards."),
    kind: text.optional().describe('A kind, as a plan prints it. * and ? are wildcards.'),
    tag: text.optional().describe('A tag or metadata entry, as key or key=value. * and ? are wildcards.'),
  })
  .refine((rule) => Object.keys(rule).length > 0, 'needs at least one of cluster, id, name, kind, tag');

const kubernetesLogin = {
  kubeconfig: filePath
    .optional()
    .describe("By default KUBECONFIG, then the pod's service account, then ~/.kube/config."),
  context: text.optional().describe("By default the kubeconfig's current context."),
};

const liveSource = z
  .strictObject({
    file: filePath.optional().describe('A file that lists cluster ids.'),
    url: z.union([text, secret]).optional().describe('A URL that lists cluster ids.'),
    token: secret.optional().describe('A bearer token for the URL.'),
    caFile: filePath.optional().describe('PEM certificates to trust for the URL.'),
    hive: z.strictObject(kubernetesLogin).optional().describe('The Kubernetes cluster that runs Hive.'),
  })
  .refine(...oneOf('file', 'url', 'hive'))
  .refine(({ url, token, caFile }) => url !== undefined || !(token ?? caFile), 'takes token and caFile only with url');

const state = z
  .strictObject({
    dir: text.optional().describe('The folder for the state files. By default $XDG_STATE_HOME/cloudreap.'),
    kubernetes: z
      .strictObject({
        ...kubernetesLogin,
        namespace: text.optional().describe("By default the pod's or the context's."),
        leaseDuration: duration('3s').prefault('1m').describe("How long a dead replica's targets stay its own."),
      })
      .optional()
      .describe('Keep the state in ConfigMaps, under a Lease for each target.'),
    journal: text.optional().describe('By default journal.jsonl in the state folder, or stderr on Kubernetes.'),
  })
  .refine(({ dir, kubernetes }) => !(dir && kubernetes), 'takes dir or kubernetes, not both');

const webhook = z.strictObject({
  type: z.enum(['webhook', 'slack']).default('webhook').describe('The shape of the message.'),
  url: secret.describe('Where the URL is kept.'),
  token: secret.optional().describe('A bearer token.'),
  caFile: filePath.optional().describe('PEM certificates to trust.'),
  events: z
    .array(z.enum(NOTICE_EVENTS))
    .min(1, 'must name at least one event')
    .default([...NOTICE_EVENTS]),
});

const schedule = z.strictObject({
  cron: text.describe('Five fields, or six with the seconds first.'),
  timezone: text.default('UTC').describe('An IANA name, such as Europe/Prague.'),
});

/** This URL is sent to everyone who gets a notice, so it must not hold credentials. */
const publicUrl = text.regex(
  /^https?:\/\/[^\s@/<>|]+(\/[^\s<>|]*)?$/,
  'must be an http or https URL, with no login in it',
);

const owners = z.strictObject({
  tags: z.array(tagKey).optional().describe("Tag keys whose value is a cluster's owner."),
  helpUrl: publicUrl.optional().describe('A page that tells an owner what to do, for notices to link to.'),
});

const daemon = z.strictObject({
  url: publicUrl.optional().describe('Where people reach its page, for notices to link to.'),
  host: text.default('127.0.0.1').describe('The address that serves health, metrics and the report.'),
  port: integer(0, 65_535).default(9464).describe('0 picks a free one.'),
  drain: duration().prefault('25s').describe('How long teardowns under way may go on after SIGTERM.'),
});

export const providerList = z
  .array(text)
  .nullish()
  .describe('Packages or paths of further providers. The default export of each is a ProviderEntry.');

/** The keys that a target accepts depend on its provider, so the loader validates each target separately. */
export const configFile = z.strictObject({
  version: integer(1, 1).optional().describe('The version of this format.'),
  providers: providerList,
  targets: z.array(z.unknown()).min(1, 'must hold at least one target'),
  marks: z.array(markKey).nullish().describe('Further tag keys whose value is a cluster id.'),
  keep: z.array(keepRule).nullish().describe('What no command deletes. Every key of a rule must match.'),
  limits: limits.optional().describe('Over a limit, a pass destroys nothing in that target.'),
  live: z.array(liveSource).nullish().describe('Where to learn which clusters are in use. Those are never due.'),
  state: state.optional(),
  notify: z.array(webhook).nullish(),
  owners: owners.prefault({}),
  schedule: z.union([text, schedule]).optional().describe('When the daemon sweeps. A bare cron pattern is in UTC.'),
  daemon: daemon.prefault({}),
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
    provider: z.string().meta({ not: { enum: providers.map(({ name }) => name) } }),
  });
  const targets = z.array(z.union([...providers.map(buildTargetSchema), outside])).min(1);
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
