import type { Producer } from './producer.ts';

/** The suffix that Kubernetes adds to a generated name. It has no vowels, so a word such as `clone` cannot match. */
const RANDOM = '[bcdfghjklmnpqrstvwxz2456789]{5}';
/** Next to a number, any five characters may be a generated suffix, except the words that people use for a copy. */
const NUMBERED = '(?!clone|copy|old|new|bak|back|save|snap|spare|test|debug|temp|tmp|orig|keep)[a-z0-9]{5}';
const NAMES = ['worker-\\d+', `master-${NUMBERED}-\\d+`, `(worker|infra)-\\d+-${NUMBERED}`, `(worker|infra)-${RANDOM}`];
const VM_NAME = new RegExp(`^(${NAMES.join('|')})$`);

/** The Machine API attaches the installer's tag only after a VM has started, so a VM may have only its name. */
export const machineApi: Producer = {
  name: 'machine-api',
  source: 'https://github.com/openshift/machine-api-operator/blob/main/pkg/controller/vsphere/reconciler.go',
  fitsVmName: (rest, { isTemplate }) => !isTemplate && VM_NAME.test(rest),
};
