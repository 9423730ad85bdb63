import type { Scenario } from '../support/scenario.ts';
import { backups } from './backups.ts';
import { balancers } from './balancers.ts';
import { bareNames } from './bare-names.ts';
import { clouds } from './clouds.ts';
import { clusterApi } from './cluster-api.ts';
import { controllerNames } from './controller-names.ts';
import { copies } from './copies.ts';
import { credentials } from './credentials.ts';
import { dns } from './dns.ts';
import { drivers } from './drivers.ts';
import { failedBoots } from './failed-boots.ts';
import { faults } from './faults.ts';
import { holders } from './holders.ts';
import { installers } from './installers.ts';
import { keeping } from './keeping.ts';
import { leftovers } from './leftovers.ts';
import { names } from './names.ts';
import { neighbours } from './neighbours.ts';
import { networks } from './networks.ts';
import { ovnBalancers } from './ovn-balancers.ts';
import { producers } from './producers.ts';
import { publicReports } from './public-reports.ts';
import { refusals } from './refusals.ts';
import { secrets } from './secrets.ts';
import { stacks } from './stacks.ts';
import { storage } from './storage.ts';
import { stuckStates } from './stuck.ts';
import { unreadServices } from './unread-services.ts';

export const scenarios: Scenario[] = [
  installers,
  drivers,
  names,
  clusterApi,
  bareNames,
  controllerNames,
  producers,
  failedBoots,
  leftovers,
  balancers,
  ovnBalancers,
  networks,
  neighbours,
  storage,
  backups,
  copies,
  secrets,
  dns,
  stacks,
  credentials,
  holders,
  unreadServices,
  keeping,
  clouds,
  refusals,
  publicReports,
  faults,
  stuckStates,
].flat();
