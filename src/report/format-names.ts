// The format names have a file of their own, so that `--help` can list them without loading any renderer.
export const FORMATS = ['text', 'json', 'csv', 'markdown', 'html'] as const;

export type Format = (typeof FORMATS)[number];
