// The labels, annotations and finalizers that the controller reads and writes.

/** A label on a Cluster or its namespace. */
export const MODE_LABEL = 'cloudreap-cleanup';
export const FINALIZER = 'cloudreap/cleanup';
/** Followed by a digest of the cluster's name, because several clusters can share one login. */
export const LOGIN_FINALIZER_PREFIX = 'cloudreap/login-';

// The annotations that an operator sets, on the Cluster or on its infrastructure cluster.
export const GIVE_UP = 'cloudreap-give-up';
export const ALIAS = 'cloudreap-alias';
export const ALLOW_EXTERNAL = 'cloudreap-allow-external';

// The annotations that the controller writes on the infrastructure cluster.
export const RECORD = 'cloudreap-record';
/** Names the object that has this cluster's login finalizer. */
export const HELD_LOGIN = 'cloudreap-held-login';
/** Holds the object's uid once its last scan was clean. A copy of the object has another uid. */
export const CLEANED = 'cloudreap-cleaned';

// https://github.com/kubernetes-sigs/cluster-api/blob/ae7ff04/api/core/v1beta2/common_types.go
export const CLUSTER_API = 'cluster.x-k8s.io';
export const INFRASTRUCTURE_API = `infrastructure.${CLUSTER_API}`;
export const CLUSTER_NAME_LABEL = `${CLUSTER_API}/cluster-name`;
export const WATCH_FILTER_LABEL = `${CLUSTER_API}/watch-filter`;
export const PAUSED = `${CLUSTER_API}/paused`;
export const MANAGED_BY = `${CLUSTER_API}/managed-by`;
// https://github.com/kubernetes-sigs/cluster-api/blob/ae7ff04/cmd/clusterctl/client/cluster/mover.go
export const DELETE_FOR_MOVE = `clusterctl.${CLUSTER_API}/delete-for-move`;
// https://github.com/azimuth-cloud/cluster-api-janitor-openstack/blob/9a0ab9a/internal/controller/openstackcluster_controller.go
export const JANITOR_VOLUMES_POLICY = 'janitor.capi.stackhpc.com/volumes-policy';
