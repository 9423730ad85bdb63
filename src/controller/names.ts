// The labels, annotations and finalizers that the controller reads and writes.
import { CLUSTER_API } from '../kubernetes/cluster-api.ts';

export { ALIAS, CLUSTER_API, DELETE_FOR_MOVE, MANAGED_BY, PAUSED } from '../kubernetes/cluster-api.ts';

/** A label on a Cluster or its namespace. */
export const MODE_LABEL = 'cloudreap-cleanup';
export const FINALIZER = 'cloudreap/cleanup';
/** Followed by a digest of the cluster's name, because several clusters can share one login. */
export const LOGIN_FINALIZER_PREFIX = 'cloudreap/login-';

// The annotations that an operator sets, on the Cluster or on its infrastructure cluster.
export const GIVE_UP = 'cloudreap-give-up';
export const ALLOW_EXTERNAL = 'cloudreap-allow-external';

// The annotations that the controller writes on the infrastructure cluster.
export const RECORD = 'cloudreap-record';
/** Names the object that has this cluster's login finalizer. */
export const HELD_LOGIN = 'cloudreap-held-login';
/** Holds the object's uid once its last scan was clean. A copy of the object has another uid. */
export const CLEANED = 'cloudreap-cleaned';

// https://github.com/kubernetes-sigs/cluster-api/blob/ae7ff04/api/core/v1beta2/common_types.go
export const INFRASTRUCTURE_API = `infrastructure.${CLUSTER_API}`;
export const CLUSTER_NAME_LABEL = `${CLUSTER_API}/cluster-name`;
export const WATCH_FILTER_LABEL = `${CLUSTER_API}/watch-filter`;
// https://github.com/azimuth-cloud/cluster-api-janitor-openstack/blob/9a0ab9a/internal/controller/openstackcluster_controller.go
export const JANITOR_VOLUMES_POLICY = 'janitor.capi.stackhpc.com/volumes-policy';
