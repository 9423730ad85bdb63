// This file lists every kind, one on each line.
export { diskAttachment } from './disk-attachment.ts';
export { drsRule } from './drs-rule.ts';
export { folder } from './folder.ts';
export { storagePolicy } from './storage-policy.ts';
export { tagAttachment } from './tag-attachment.ts';
export { tagCategory } from './tag-category.ts';
export { tag } from './tag.ts';
export { template } from './template.ts';
export { vmGroup } from './vm-group.ts';
export { vm } from './vm.ts';
export { volumeSnapshot } from './volume-snapshot.ts';
export { volume } from './volume.ts';
