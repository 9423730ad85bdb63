import { type Inventory, UsageError } from '../plugin/index.ts';
import { formatName } from './inventory.ts';

/** A scope that no read of the scan has could never be a gap, so the check that it stands for would be off. */
export function checkScopes(provider: string, inventory: Inventory, skipsAny: boolean): void {
  const { resources, gaps, scanned, unread, machineScopes = [] } = inventory;
  // An inventory that was made without ScanLog does not say which scopes a skipped service has.
  if (skipsAny && !unread) return;
  const known = new Set([...scanned, ...(unread ?? []), ...gaps.map(({ scope }) => scope)]);
  const refuse = (where: string, scope: string): never => {
    const some = [...known].slice(0, 30).join(', ');
    throw new UsageError(
      `the provider ${provider} has a bug: ${where} "${scope}", which is none of its scopes (${some})`,
    );
  };
  for (const scope of machineScopes) if (!known.has(scope)) refuse('machineScopes names', scope);
  for (const resource of resources) {
    for (const scope of resource.needs ?? []) if (!known.has(scope)) refuse(`${formatName(resource)} needs`, scope);
  }
}

/**
 * A provider that is written in JavaScript gets no type error for a field that the contract has lost. Read as an id,
 * the name of a controller could pass for a cluster, and its resources would be deleted.
 */
export function checkClaims(provider: string, { resources }: Inventory): void {
  const outdated = resources.find(({ claims }) => claims.some((claim) => 'controllerName' in claim));
  if (!outdated) return;
  throw new UsageError(
    `the provider ${provider} has a bug: a claim on ${formatName(outdated)} has controllerName. Set nameKind: 'controller' in its place`,
  );
}
