import { Option } from 'commander';
import { collect, type CommandSpec, HEADINGS } from '../../command.ts';
import { defaultToOneLogFormat } from '../../unattended-log.ts';
import type { Flags } from './run.ts';

export const controller: CommandSpec<Flags> = {
  name: 'controller',
  description: 'clean up after the clusters that Cluster API deletes',
  details:
    'It follows each Cluster that has the label cloudreap-cleanup, with the value live or shadow, or whose namespace has it. ' +
    "It logs in to the management cluster with KUBECONFIG or the pod's service account, and to each cloud with the cluster's own identity.",
  define: (command, io) =>
    defaultToOneLogFormat(command, io)
      .optionsGroup(HEADINGS.running)
      .option('--once', 'do what is due now, print a table of the clusters, and exit')
      .addOption(
        new Option(
          '--remove-finalizers',
          "remove all of cloudreap's finalizers before an uninstall, and exit",
        ).conflicts('once'),
      )
      .option('--dry-run', 'with --once or --remove-finalizers, print what would be done and change nothing')
      .option('--listen <[host:]port>', 'the address to serve health checks and metrics on (default: 127.0.0.1:9464)')
      .option('--record-interval <duration>', "how often to read each running cluster's volumes and Services", '5m')
      .option('--timeout <duration>', 'the time limit for one try of a cleanup', '30m')
      .option('--keep-rules <file>', 'obey the keep rules of this config')
      .optionsGroup(HEADINGS.kubernetes)
      .option('--namespace <name>', 'follow only the clusters in this namespace; repeatable', collect)
      .option('--watch-filter <value>', 'follow only the clusters with this value of cluster.x-k8s.io/watch-filter')
      .option('--lease-namespace <name>', "the controller's own namespace (default: the pod's or the kubeconfig's)")
      .option(
        '--capv-namespace <name>',
        'the namespace that has the Secret of each VSphereClusterIdentity',
        'capv-system',
      )
      .optionsGroup(HEADINGS.connection)
      .option('--ca-file <file>', 'more CA certificates to trust for every cloud, in PEM')
      .option(
        '--arm-endpoint <url>',
        'a custom Azure Resource Manager. Set AZURE_AUTHORITY_HOST to its login endpoint',
      ),
  examples: [
    'cloudreap controller --once --dry-run',
    'cloudreap controller --listen 0.0.0.0:9464',
    'cloudreap controller --remove-finalizers --lease-namespace cloudreap',
  ],
  load: () => import('./run.ts'),
};
