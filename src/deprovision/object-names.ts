// The names of the Kubernetes objects, keys and environment variables that a deprovision uses.
export const METADATA_KEY = 'metadata.json';
export const RECORD_PREFIX = 'cloudreap-deprovision-';
export const SETTINGS_MAP = 'cloudreap-settings';
export const SHARED_KEY = 'settings.yaml';
export const SETTINGS_VARIABLE = 'CLOUDREAP_SETTINGS';
export const SHADOW_VARIABLE = 'CLOUDREAP_SHADOW';

/** The key of one cluster's own settings. */
export function formatClusterKey(cluster: string): string {
  return `cluster.${cluster}.yaml`;
}

export function parseClusterKey(key: string): string | undefined {
  return /^cluster\.(.+)\.yaml$/.exec(key)?.[1];
}
