import { describe, it } from 'vitest';
import { simulatedBackend } from '../providers/openstack/support/backend.ts';
import { onAzure, onOpenStack, onVsphere } from './scenes.ts';
import { simulatedKube } from './support.ts';

const expectScene = async (scene) => scene(await simulatedKube());

describe('a running cluster loses its orphans and nothing else', () => {
  it.each(['ovs', 'ovn'] as const)('on OpenStack, with %s trunks', (trunkRule) =>
    expectScene(async (kube) => onOpenStack(await simulatedBackend({ buildMs: 0, deleteMs: {}, trunkRule }), kube)),
  );
  it('on Azure', () => expectScene(onAzure));
  it('on vSphere', () => expectScene(onVsphere));
});
