// Who made a cluster, and the names that it goes by.

export interface Identity {
  id: string;
  producer: 'installer' | 'Cluster API' | 'HyperShift';
  /** Its name in Cluster API, with no namespace. */
  name: string;
  /** The name that its controllers were given. */
  controller: string;
}

const infraId =
  (producer: Identity['producer']) =>
  (id: string): Identity => ({ id, producer, name: id, controller: id });

function upstream(path: string): Identity {
  const id = path.replace('/', '-');
  return { id, producer: 'Cluster API', name: path.split('/')[1], controller: id };
}

const magnum = (name: string, index: number): Identity => ({
  ...upstream(`magnum-system/${name}`),
  controller: `5d12f6fd-a196-4bf0-ae4c-1f639a523a5${index}`,
});

const INFRA_IDS = ['ci-x7k2p', 'ci-x7k2p-b2c4d', 'CI-x7k2p', 'xci-x7k2p', 'ci-x7k2p-worker-b2c4d'];
/** Its stamp does not fit a tag of 60 characters. */
export const LONG_NAMESPACE = 'platform-staging-payments-integration-tests';

const INSTALLED = INFRA_IDS.map(infraId('installer'));
const NAMESAKES = ['team1/demo', 'team2/demo', `${LONG_NAMESPACE}/demo`, 'team1/my-demo', 'team1/Demo'].map(upstream);

/** Clusters that a prefix, a suffix, a substring or a case-blind match would confuse. A family listed twice comes up more. */
export const FAMILIES: Identity[][] = [
  INSTALLED,
  INSTALLED,
  INFRA_IDS.map((id, index) => infraId(index < 3 ? 'HyperShift' : 'installer')(id)),
  ['default/work', 'default/work-2', 'default/Work', 'default/wor', 'default-default/work'].map(upstream),
  NAMESAKES,
  NAMESAKES,
  ['kube-a1b2c', 'kube-a1b2d', 'kube-z9y8x'].map(magnum),
];
