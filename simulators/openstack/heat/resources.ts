// The resource types that the simulated Heat knows.
import { createVolume, deleteVolume } from '../cinder/volumes.ts';
import type { Cloud } from '../cloud.ts';
import { createFloatingIp, deleteFloatingIp } from '../neutron/floating-ips.ts';
import { createNetwork, createSubnet, deleteNetwork, deleteSubnet } from '../neutron/networks.ts';
import { createPort, deletePort } from '../neutron/ports.ts';
import { addInterface, createRouter, deleteRouter, removeInterface } from '../neutron/routers.ts';
import { createSecurityGroup, deleteSecurityGroup } from '../neutron/security-groups.ts';
import { createServer, deleteServer } from '../nova/servers.ts';

/** A resource's properties, with every function resolved. The test templates use the APIs' own names for them. */
export type Properties = Record<string, unknown>;

export interface ResourceType {
  /** Returns the physical id. */
  create(cloud: Cloud, project: string, properties: Properties): string;
  /** Starts or continues the deletion, and returns whether it has ended. It throws the service's refusal. */
  remove(cloud: Cloud, id: string): boolean;
}

function defineType<Row extends { id: string; status?: string; task_state?: string | null }, Input>(
  table: (cloud: Cloud) => { get(id: string): Row | undefined },
  create: (cloud: Cloud, project: string, input: Input) => Row,
  remove: (cloud: Cloud, row: Row) => void,
): ResourceType {
  return {
    create: (cloud, project, properties) => create(cloud, project, properties as Input).id,
    remove(cloud, id) {
      const row = table(cloud).get(id);
      if (row && (row.task_state ?? row.status) !== 'deleting') remove(cloud, row);
      return !table(cloud).get(id);
    },
  };
}

const server = defineType(
  ({ tables }) => tables.server,
  createServer,
  (cloud, row) => deleteServer(cloud, row, false),
);

const routerInterface: ResourceType = {
  create(cloud, _project, properties) {
    const router = cloud.tables.router.get(String(properties.router));
    if (router) addInterface(cloud, router, { subnet_id: String(properties.subnet) });
    return `${String(properties.router)}:subnet_id=${String(properties.subnet)}`;
  },
  remove(cloud, id) {
    const [routerId = '', subnet] = id.split(':subnet_id=');
    const router = cloud.tables.router.get(routerId);
    const ports = cloud.tables.port.by('device_id', routerId);
    if (router && ports.some(({ fixed_ips: [first] }) => first?.subnet_id === subnet))
      removeInterface(cloud, router, { subnet_id: subnet });
    return true;
  },
};

/** A type that exists only in Heat's own records, or in a service that is not simulated. */
export const OPAQUE_TYPE: ResourceType = { create: (cloud) => cloud.uuid(), remove: () => true };

export const RESOURCE_TYPES: Record<string, ResourceType> = {
  'OS::Neutron::Net': defineType(({ tables }) => tables.network, createNetwork, deleteNetwork),
  'OS::Neutron::Subnet': defineType(({ tables }) => tables.subnet, createSubnet, deleteSubnet),
  'OS::Neutron::Port': defineType(({ tables }) => tables.port, createPort, deletePort),
  'OS::Neutron::Router': defineType(
    ({ tables }) => tables.router,
    (cloud, project, { external_gateway_info: gateway, ...rest }: { external_gateway_info?: { network: string } }) =>
      createRouter(cloud, project, { ...rest, external_gateway_info: { network_id: gateway?.network } }),
    deleteRouter,
  ),
  'OS::Neutron::RouterInterface': routerInterface,
  'OS::Neutron::FloatingIP': defineType(({ tables }) => tables.floatingIp, createFloatingIp, deleteFloatingIp),
  'OS::Neutron::SecurityGroup': defineType(
    ({ tables }) => tables.securityGroup,
    createSecurityGroup,
    deleteSecurityGroup,
  ),
  'OS::Cinder::Volume': defineType(({ tables }) => tables.volume, createVolume, deleteVolume),
  'OS::Nova::Server': {
    ...server,
    create: (cloud, project, { image, flavor, ...rest }) =>
      server.create(cloud, project, { ...rest, imageRef: image, flavorRef: flavor }),
  },
};
