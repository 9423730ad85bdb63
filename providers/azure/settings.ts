import { type ConnectRequest, UsageError } from 'cloudreap/plugin';

/** The settings that describe the cluster, as opposed to the login. */
export interface ScanOptions extends Pick<ConnectRequest, 'clusterId' | 'userClaims'> {
  resourceGroup?: string;
  baseDomainResourceGroup?: string;
  wholeGroup: boolean;
}

/** Reads a flag or config key, or else a key of metadata.json, where the installer writes '' for "none". */
export function readTextSetting(
  { settings, metadata }: ConnectRequest,
  key: string,
  metadataKey = '',
): string | undefined {
  const given = settings[key];
  if (typeof given === 'string') {
    if (given.trim() === '') throw new UsageError(`the Azure setting ${key} is empty`);
    return given.trim();
  }
  const stored = metadata?.[metadataKey];
  return typeof stored === 'string' && stored.trim() !== '' ? stored.trim() : undefined;
}

function readGroupSetting(request: ConnectRequest, key: string, metadataKey: string): string | undefined {
  const name = readTextSetting(request, key, metadataKey);
  if (name === undefined || /^[\p{L}\p{N}_().-]{0,89}[\p{L}\p{N}_()-]$/u.test(name)) return name;
  // No group can have this name. If it came from metadata.json, which the user did not write, it is ignored.
  if (request.settings[key] === undefined) return undefined;
  throw new UsageError(`${JSON.stringify(name)} is not a valid resource group name`);
}

export function readScanOptions(request: ConnectRequest): ScanOptions {
  return {
    clusterId: request.clusterId,
    userClaims: request.userClaims,
    resourceGroup: readGroupSetting(request, 'resourceGroup', 'resourcegroupname'),
    baseDomainResourceGroup: readGroupSetting(request, 'baseDomainResourceGroup', 'basedomainresourcegroupname'),
    wholeGroup: request.settings.wholeGroup === true,
  };
}
