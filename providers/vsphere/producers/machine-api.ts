import type { Producer } from './producer.ts';

/** What Kubernetes adds to a generated name. It has no vowels, so no word such as `clone` fits. */
const RANDOM = '[bcdfghjklmnpqrstvwxz2456789]{5}';
/** Beside a number the shape says enough, so any five characters fit, but not what people call a copy. */
const NUMBERED = '(?!clone|copy|old|new|bak|back|save|snap|spare|test|debug|temp|tmp|orig|keep)[a-z0-9]{5}';
const NAMES = ['worker-\\d+', `master-${NUMBERED}-\\d+`, `(worker|infra)-\\d+-${NUMBERED}`, `(worker|infra)-${RANDOM}`];
const VM_NAME = new RegExp(`^(${NAMES.join('|')})$`);

/** It attaches the installer's tag only after a VM has started, so a VM may have nothing but its name. */
export const machineApi: Producer = {
  name: 'machine-api',
  source: 'https://github.com/openshift/machine-api-operator/blob/main/pkg/controller/vsphere/reconciler.go',
  fitsVmName: (rest, { isTemplate }) => !isTemplate && VM_NAME.test(rest),
};
