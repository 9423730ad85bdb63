/** How often a flag may be repeated, and how many values a list in the library's options may have. */
export const MAX_LIST_LENGTH = 10_000;
