import type { Target } from '../engine/target.ts';
import { CloudError, type Kind, type Session, type Site, UsageError } from '../plugin/index.ts';
import { formatTargetName, prepareProvider, openTarget, type TargetSpec, listWildcardSettings } from './open.ts';
import type { Runtime } from './runtime.ts';

/** One project, subscription or vCenter that is ready to be scanned. */
export interface DiscoveredTarget<Spec extends TargetSpec> {
  /** This spec reaches exactly this site, so it can also be used to open a target for deleting. */
  spec: Spec;
  /** Opens the target for one scan. The caller must close it. */
  open(signal: AbortSignal): Promise<Target>;
  /**
   * Discovery failed in this part of the cloud, such as a region. `spec` only names it, and `open` rejects with the
   * error.
   */
  isUnreached?: boolean;
}

/**
 * Calls `work` with every site that the spec covers. A spec without a wildcard setting covers one site, and needs no
 * discovery requests.
 */
export async function withDiscovery<Spec extends TargetSpec, Result>(
  spec: Spec,
  runtime: Runtime,
  signal: AbortSignal,
  work: (targets: DiscoveredTarget<Spec>[]) => Promise<Result>,
): Promise<Result> {
  const wildcards = listWildcardSettings(spec, runtime).map(({ key }) => key);
  if (!wildcards.length) return work([{ spec, open: (openSignal) => openTarget(spec, runtime, openSignal) }]);
  const { provider, request, host, toTarget, close } = await prepareProvider(spec, runtime, signal);
  const baseSpec = {
    ...spec,
    settings: Object.fromEntries(Object.entries(spec.settings).filter(([key]) => !wildcards.includes(key))),
  };
  const toDiscoveredTarget = (site: Site): DiscoveredTarget<Spec> => {
    const siteSpec = narrowToSite(baseSpec, site);
    return {
      spec: siteSpec,
      open: async (openSignal) =>
        toTarget(makeReadOnly(await site.open(openSignal)), { name: formatTargetName(siteSpec) }),
    };
  };
  try {
    if (!provider.survey)
      throw new UsageError(
        `the provider ${provider.name} has a bug: it offers ${wildcards[0]}, but does not implement survey()`,
      );
    const survey = await provider.survey(request, host);
    try {
      const unreached = (survey.unreached ?? []).map(({ name, error }) => ({
        spec: narrowToSite(spec, { id: name, name, settings: {} }),
        open: () => Promise.reject(error),
        isUnreached: true,
      }));
      const targets = [...survey.sites.map(toDiscoveredTarget), ...unreached];
      if (!targets.length)
        throw new UsageError(`discovery with ${wildcards.join(' and ')} found no targets that this login can access`);
      return await work(targets);
    } finally {
      await survey.close?.();
    }
  } finally {
    await close();
  }
}

export function narrowToSite<Spec extends TargetSpec>(
  spec: Spec,
  { id, name, settings }: NonNullable<TargetSpec['site']>,
): Spec {
  const outer = spec.site;
  const site = outer
    ? { id: `${outer.id}/${id}`, name: `${outer.name}/${name}`, settings: { ...outer.settings, ...settings } }
    : { id, name, settings };
  return { ...spec, site, settings: { ...spec.settings, ...settings } };
}

/**
 * A session from discovery must never change anything. Its write methods are replaced, not removed, so that an audit
 * can still tell what each kind supports.
 */
function makeReadOnly(session: Session): Session {
  const refuse = (): Promise<never> =>
    Promise.reject(new CloudError('fatal', 'a target that was opened by discovery is read-only'));
  const disableWrites = (kind: Kind): Kind => ({
    ...kind,
    remove: refuse,
    stamp: kind.stamp && refuse,
    mark: kind.mark && { label: kind.mark.label.bind(kind.mark), write: refuse },
    noteTeardown: kind.noteTeardown && refuse,
    createTagHolder: kind.createTagHolder && refuse,
    labeller: kind.labeller && { write: refuse, erase: refuse },
  });
  return { ...session, kinds: session.kinds.map(disableWrites) };
}
