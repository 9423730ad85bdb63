import { Argument, type Command, Option } from 'commander';
import { collect, type CommandSpec } from '../../command.ts';
import type { Flags } from './run.ts';

/** Maps hiveutil's log levels to cloudreap's. */
const LOG_LEVELS: Readonly<Record<string, string>> = {
  trace: 'debug',
  debug: 'debug',
  info: 'info',
  warn: 'warn',
  warning: 'warn',
  error: 'error',
  fatal: 'error',
  panic: 'error',
};

/**
 * Hive's Job for an unsupported cloud passes flags of its own. They are accepted here, so that the error can name the
 * cloud and not an unknown flag. `readArguments` refuses them later.
 */
const allowAnyArguments = (command: Command): Command => command.allowUnknownOption().allowExcessArguments();

export const deprovision: CommandSpec<Flags> = {
  name: 'deprovision',
  description: "destroy a cluster as Hive's uninstall Job, with hiveutil's arguments",
  define: (command) =>
    allowAnyArguments(command)
      .addArgument(new Argument('[cloud]', 'for the legacy form: openstack, azure or vsphere'))
      .addArgument(new Argument('[id]', "for the legacy form: the cluster's infra id"))
      .option('--metadata-json-secret-name <name>', 'the Secret that holds metadata.json')
      .option('--cloud <name>', 'openstack: an entry of clouds.yaml')
      .option('--azure-cloud-name <name>', 'azure: the cloud; by default AzurePublicCloud')
      .option('--azure-resource-group-name <name>', "azure: the cluster's group, if it was given one")
      .option('--azure-base-domain-resource-group-name <name>', 'azure: the group of the public DNS zone')
      .option('--vsphere-vcenters <hosts>', 'vsphere: the vCenters, separated by commas', collect)
      .option('--vsphere-vcenter <hosts>', 'vsphere: the same from an older Hive, separated by ::')
      .option('--creds-dir <dir>', 'ignored, as by hiveutil')
      .addOption(new Option('--loglevel <level>', 'as --log-level').choices(Object.keys(LOG_LEVELS)))
      .on('option:loglevel', (level: string) => command.setOptionValueWithSource('logLevel', LOG_LEVELS[level], 'cli'))
      .option('--dry-run', 'a shadow run: print the plan, delete nothing, and never exit with 0'),
  takesEmptyValues: true,
  examples: [
    'cloudreap deprovision --metadata-json-secret-name prod-metadata-json --dry-run',
    'cloudreap deprovision openstack --cloud openstack prod-9fz4w --dry-run',
  ],
  load: () => import('./run.ts'),
};

/** In hiveutil's legacy form, AWS has a command of its own. */
export const awsTagDeprovision: CommandSpec<Flags> = {
  name: 'aws-tag-deprovision',
  description: 'says that AWS is not supported',
  define: allowAnyArguments,
  hidden: true,
  examples: [],
  async load() {
    const { run } = await import('./run.ts');
    return { run: (context) => run(context, {}, ['aws']) };
  },
};
