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
  description: "destroy a cluster from inside Hive's uninstall Job",
  details: 'It accepts the same arguments as hiveutil, so that Hive can run it instead.',
  define: (command) =>
    allowAnyArguments(command)
      .addArgument(new Argument('[cloud]', "in hiveutil's legacy form, the provider: openstack, azure or vsphere"))
      .addArgument(new Argument('[id]', "in hiveutil's legacy form, the cluster's infra id"))
      .option('--metadata-json-secret-name <name>', 'the Secret that holds metadata.json')
      .option('--cloud <name>', 'on OpenStack, the entry of clouds.yaml to use')
      .option('--azure-cloud-name <name>', 'on Azure, the cloud to use (default: AzurePublicCloud)')
      .option(
        '--azure-resource-group-name <name>',
        'on Azure, the existing resource group that the cluster was installed in',
      )
      .option('--azure-base-domain-resource-group-name <name>', 'on Azure, the resource group of the public DNS zone')
      .option('--vsphere-vcenters <hosts>', 'on vSphere, the vCenters, separated by commas', collect)
      .option('--vsphere-vcenter <hosts>', 'on vSphere with an older Hive, the vCenters, separated by "::"')
      .option('--creds-dir <dir>', 'has no effect, as in hiveutil')
      .addOption(new Option('--loglevel <level>', "hiveutil's name for --log-level").choices(Object.keys(LOG_LEVELS)))
      .on('option:loglevel', (level: string) => command.setOptionValueWithSource('logLevel', LOG_LEVELS[level], 'cli'))
      .option(
        '--dry-run',
        'print the plan and delete nothing. It never exits with 0, because Hive would take that to mean that the cluster is gone',
      ),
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
  description: 'report that AWS is not supported',
  define: allowAnyArguments,
  hidden: true,
  examples: [],
  async load() {
    const { run } = await import('./run.ts');
    return { run: (context) => run(context, {}, ['aws']) };
  },
};
