import type { CategoryRules } from '../client/tags.ts';
import { readCategoryName } from '../producers/registry.ts';
import { readHolderName } from './tag-holder.ts';

function isClusterCategory(name: string): boolean {
  return readCategoryName(name) !== undefined;
}

export const CATEGORY_RULES: CategoryRules = {
  isClusterCategory,
  mayHaveKeepTag: (name) => isClusterCategory(name) || readHolderName(name) !== undefined,
};
