import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AzureCloud, type AzureOptions } from '../../../simulators/azure/cloud.ts';
import { type AksOptions, addAksCluster } from '../../../simulators/azure/managed.ts';
import { Group, type Tags } from '../../../simulators/azure/parts.ts';
import { type Exchange, Front } from '../../../simulators/shared/server.ts';
import { command, DAY } from '../../prune/support.ts';
import { scratchDir } from '../../support/cli.ts';
import { azureAt, ENV, FLAGS, ORIGIN } from './in-memory.ts';
import { fault, pathOf } from './scene.ts';

/** An empty simulated subscription, in which everything that a test adds is three days old. */
export class Subscription {
  readonly cloud: AzureCloud;
  readonly front: Front;
  readonly createdAt = Date.now() - 3 * DAY;

  constructor(options: AzureOptions = {}) {
    this.cloud = new AzureCloud(options);
    this.front = new Front(this.cloud);
  }

  group(name: string, tags?: Tags) {
    return new Group(this.cloud, name, tags, this.createdAt);
  }

  aks(name: string, options: Partial<AksOptions> = {}) {
    const { group = this.group(name, options.tags) } = options;
    return { group, ...addAksCluster(this.cloud, { name, group, createdAt: this.createdAt, ...options }) };
  }

  /** A subnet of the company's network. */
  subnet(name = 'nodes') {
    const group = this.group('network');
    return group.child(group.add('Network/virtualNetworks/corp'), `subnets/${name}`);
  }

  run(...argv: string[]) {
    const where = argv[0] === 'apply' || argv.includes('--config') ? [] : ['--provider', 'azure', ...FLAGS];
    return command([...argv, ...where, '--rate', '1000'], { env: ENV, providers: [azureAt(this.front)] });
  }

  destroy(cluster: string, ...flags: string[]) {
    return this.run('destroy', '--cluster-id', cluster, '--yes', ...flags);
  }

  config(target: object = {}, more: object = {}) {
    const dir = scratchDir();
    const targets = [{ name: 'lab', provider: 'azure', armEndpoint: ORIGIN, ...target }];
    writeFileSync(join(dir, 'config.json'), JSON.stringify({ targets, state: { dir }, ...more }));
    return join(dir, 'config.json');
  }

  /** Two passes over every cluster: the first gives notice, and the second deletes. */
  async sweep(rules: object = {}, target: object = {}) {
    const config = this.config({ sweep: { select: ['*'], grace: '0s', ...rules }, ...target });
    await this.run('sweep', '--config', config);
    return this.run('sweep', '--config', config);
  }

  amend(id: string, properties: object, tags: Tags = {}) {
    const { body } = this.cloud.get(id);
    this.cloud.add(id, { ...body, tags: { ...body.tags, ...tags }, properties: { ...body.properties, ...properties } });
  }

  tag(id: string, tags: Tags) {
    this.amend(id, {}, tags);
  }

  /** Changes the cloud once, just before the nth request that fits is answered. */
  before(fits: (exchange: Exchange) => boolean, change: () => void, nth = 1) {
    let count = 0;
    this.front.middleware.push((exchange, next) => {
      if (fits(exchange) && ++count === nth) change();
      return next();
    });
  }

  forbid(path: RegExp) {
    this.front.middleware.push(async (exchange, next) =>
      path.test(pathOf(exchange)) ? fault(403, 'AuthorizationFailed') : next(),
    );
  }

  has = (id: string) => this.cloud.get(id) !== undefined;

  get writes() {
    return this.front.log.filter(({ write }) => write).map((exchange) => `${exchange.method} ${pathOf(exchange)}`);
  }

  /** The ids of what has this tag. */
  tagged(key: string) {
    return [...this.cloud.store.all()].filter(({ body }) => body.tags?.[key] !== undefined).map(({ id }) => id);
  }
}
