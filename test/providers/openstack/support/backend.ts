import { openstack } from '../../../../providers/openstack/entry.ts';
import { type Settings, SimulatedOpenStack } from '../../../../simulators/openstack/index.ts';
import { Front } from '../../../../simulators/shared/server.ts';
import type { ProviderEntry } from '../../../../src/plugin/index.ts';
import { inProcess, latency } from '../../../support/in-process.ts';
import type { Fixtures } from './builder.ts';
import { Session } from './session.ts';

/** Neutron's driver. The plain lab follows the rules of Open vSwitch. */
export type Driver = Settings['trunkRule'];

/** An empty project on the simulator or on the lab. */
export interface Backend {
  member: Session;
  /** An admin, scoped to the member's project. */
  admin(): Promise<Session>;
  /** A member of a second project. */
  neighbour(): Promise<Session>;
  /** Gives the member a role in the neighbour's project too. */
  joinProject(neighbour: Session): Promise<void>;
  /** Another member of the same project. */
  colleague(): Promise<Session>;
  /** One who lacks the role that Barbican asks for. */
  withoutCreatorRole(): Promise<Session>;
  driver: Driver;
  fixtures: Fixtures;
  /** The program's requests pass through this, and the tests' own do not. */
  front: Front;
  /** The URL through which the program reaches the cloud. */
  authUrl: string;
  provider: ProviderEntry;
  /** Absent on the lab. */
  sim?: SimulatedOpenStack;
}

/** These delays are long enough that a client that does not wait is refused. They need the virtual clock. */
const LIFELIKE: Partial<Settings> = {
  buildMs: 1500,
  deleteMs: {
    server: 3000,
    loadBalancer: 10_000,
    volume: 1200,
    snapshot: 1200,
    backup: 1200,
    share: 2000,
    shareSnapshot: 1200,
    shareServer: 3500,
    volumeGroup: 1200,
    zone: 2000,
  },
};

export async function simulatedBackend(settings?: Partial<Settings>): Promise<Backend> {
  const sim = new SimulatedOpenStack({ ...LIFELIKE, ...settings });
  const front = new Front(sim);
  front.middleware.push(latency(() => 20));
  const authUrl = 'http://127.0.0.1:5000/identity/v3';
  const open = (username: string, project = username) =>
    Session.open(async (request) => sim.handle(request), {
      authUrl,
      username,
      password: sim.user(username).password,
      project,
    });
  const guest = (name: string, creator: boolean) => {
    Object.assign(sim.keystone.addProject(name), { creator, guestIn: [sim.user('demo').project] });
    return open(name, 'demo');
  };
  return {
    member: await open('demo'),
    admin: () => open('admin', 'demo'),
    neighbour: () => open('other'),
    joinProject: async () => void sim.user('demo').guestIn.push(sim.user('other').project),
    colleague: () => guest('colleague', true),
    withoutCreatorRole: () => guest('plain', false),
    driver: sim.settings.trunkRule,
    fixtures: { ...sim.fixtures, flavor: '1', tlsBundle: () => 'bm90IG9wZW5lZA==' },
    front,
    authUrl,
    provider: inProcess(openstack, front),
    sim,
  };
}
