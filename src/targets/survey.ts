import type { Target } from '../engine/target.ts';
import { CloudError, type Kind, type Session, type Site, UsageError } from '../plugin/index.ts';
import { formatTargetName, prepareProvider, openTarget, type TargetSpec, listWildcardSettings } from './open.ts';
import type { Runtime } from './runtime.ts';

/** One place, ready to be looked at. */
export interface DiscoveredTarget<Spec extends TargetSpec> {
  /** It reaches this place and no other, so it also serves to delete. */
  spec: Spec;
  /** For one scan. The caller closes the target. */
  open(signal: AbortSignal): Promise<Target>;
  /** It stands for places that could not be found, so `spec` only names it and `open` says why. */
  isUnreached?: boolean;
}

/** Hands `work` each place that the spec stands for. Most stand for one, and then nothing is asked beforehand. */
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
      throw new UsageError(`the provider ${provider.name} has a bug: ${wildcards[0]} needs a survey`);
    const survey = await provider.survey(request, host);
    try {
      const unreached = (survey.unreached ?? []).map(({ name, error }) => ({
        spec: narrowToSite(spec, { id: name, name, settings: {} }),
        open: () => Promise.reject(error),
        isUnreached: true,
      }));
      const targets = [...survey.sites.map(toDiscoveredTarget), ...unreached];
      if (!targets.length)
        throw new UsageError(`the login sees nothing that ${wildcards.join(' and ')} could stand for`);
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

/** A wide view is never a way to change anything. An audit still learns from it what each kind could do. */
function makeReadOnly(session: Session): Session {
  const refuse = (): Promise<never> => Promise.reject(new CloudError('fatal', 'a survey changes nothing'));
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
