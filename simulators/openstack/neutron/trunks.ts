import { refuse } from '../api.ts';
import type { Cloud } from '../cloud.ts';
import type { Input, Port, Subport, Trunk } from '../model.ts';
import { createNeutronRow, requireExisting, revise } from './rows.ts';

const isLockedByBinding = (cloud: Cloud, parent: Port | undefined): boolean =>
  cloud.settings.trunkRule === 'ovs' && Boolean(parent?.['binding:host_id']);

function requireUnusedPort(cloud: Cloud, id: string): Port {
  const { port, trunk } = cloud.tables;
  if (trunk.first('port_id', id) ?? trunk.first('subport', id)) {
    refuse(409, `Port ${id} is in use by another trunk.`, 'TrunkPortInUse');
  }
  return requireExisting(port.get(id), 'Port', id);
}

function checkEnabled(trunk: Trunk): void {
  if (!trunk.admin_state_up) refuse(409, `Trunk ${trunk.id} is currently disabled.`, 'TrunkDisabled');
}

/** OVN gives subports an owner, and takes it away again when they leave. It never names the trunk in them. */
function setSubportOwner(cloud: Cloud, subports: readonly Pick<Subport, 'port_id'>[], trunk: Trunk | undefined): void {
  if (cloud.settings.trunkRule !== 'ovn') return;
  const device = { device_owner: trunk ? 'trunk:subport' : '' };
  for (const { port_id: id } of subports) {
    revise(cloud, cloud.tables.port, requireExisting(cloud.tables.port.get(id), 'Port', id), device);
  }
}

export function createTrunk(cloud: Cloud, project: string, input: Input<Trunk, 'port_id'>): Trunk {
  const parent = requireUnusedPort(cloud, input.port_id);
  if (isLockedByBinding(cloud, parent)) {
    refuse(
      409,
      `Port ${parent.id} is currently in use and is not eligible for use as a parent port.`,
      'ParentPortInUse',
    );
  }
  const subports = input.sub_ports ?? [];
  for (const subport of subports) requireUnusedPort(cloud, subport.port_id);
  const trunk = cloud.tables.trunk.add({
    ...createNeutronRow(cloud, project, input),
    port_id: parent.id,
    sub_ports: subports,
    admin_state_up: input.admin_state_up ?? true,
  });
  setSubportOwner(cloud, subports, trunk);
  return trunk;
}

export function deleteTrunk(cloud: Cloud, trunk: Trunk): void {
  checkEnabled(trunk);
  if (isLockedByBinding(cloud, cloud.tables.port.get(trunk.port_id))) {
    refuse(409, `Trunk ${trunk.id} is currently in use.`, 'TrunkInUse');
  }
  setSubportOwner(cloud, trunk.sub_ports, undefined);
  cloud.tables.trunk.delete(trunk);
}

export function addSubports(cloud: Cloud, trunk: Trunk, subports: Subport[]): Trunk {
  checkEnabled(trunk);
  for (const subport of subports) requireUnusedPort(cloud, subport.port_id);
  setSubportOwner(cloud, subports, trunk);
  return revise(cloud, cloud.tables.trunk, trunk, { sub_ports: [...trunk.sub_ports, ...subports] });
}

export function removeSubports(cloud: Cloud, trunk: Trunk, subports: Pick<Subport, 'port_id'>[]): Trunk {
  checkEnabled(trunk);
  const leaving = new Set(subports.map((subport) => subport.port_id));
  for (const id of leaving) {
    if (cloud.tables.trunk.first('subport', id) !== trunk) {
      refuse(404, `SubPort ${id} could not be found on trunk ${trunk.id}.`, 'SubPortNotFound');
    }
  }
  setSubportOwner(cloud, subports, undefined);
  return revise(cloud, cloud.tables.trunk, trunk, {
    sub_ports: trunk.sub_ports.filter((one) => !leaving.has(one.port_id)),
  });
}
