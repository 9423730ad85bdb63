// Detects mistakes in a provider's inventory that would otherwise switch off a safety check unnoticed.
import { type Inventory, UsageError } from '../plugin/index.ts';
import { formatName } from './inventory.ts';

/**
 * Throws if the inventory refers to a scope that the scan does not have. Such a scope could never be reported as a
 * failed listing, so nothing that depends on it would ever be postponed.
 */
export function checkScopes(provider: string, inventory: Inventory, skipsAny: boolean): void {
  const { resources, gaps, scanned, unread, machineScopes = [] } = inventory;
  // An inventory that was made without ScanLog does not say which scopes a skipped service has.
  if (skipsAny && !unread) return;
  const known = new Set([...scanned, ...(unread ?? []), ...gaps.map(({ scope }) => scope)]);
  const refuse = (where: string, scope: string): never => {
    const some = [...known].slice(0, 30).join(', ');
    throw new UsageError(
      `the provider ${provider} has a bug: ${where} "${scope}", which is not one of its scopes (${some})`,
    );
  };
  for (const scope of machineScopes) {
    if (!known.has(scope)) refuse('machineScopes lists', scope);
  }
  for (const resource of resources) {
    for (const scope of resource.needs ?? []) {
      if (!known.has(scope)) refuse(`${formatName(resource)} needs the scope`, scope);
    }
  }
}

/**
 * Throws if a claim has the removed field `controllerName`, for which a JavaScript provider gets no type error. The
 * controller's name would be read as a cluster id, and the resources with that name could be deleted.
 */
export function checkClaims(provider: string, { resources }: Inventory): void {
  const outdated = resources.find(({ claims }) => claims.some((claim) => 'controllerName' in claim));
  if (!outdated) return;
  throw new UsageError(
    `the provider ${provider} has a bug: a claim on ${formatName(outdated)} has controllerName. Set nameKind: 'controller' instead`,
  );
}
