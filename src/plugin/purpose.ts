/**
 * Tells `prune` how to check whether a running cluster still needs a resource. A Kubernetes object that mentions the
 * resource's id or name always counts as a reference to it.
 */
export interface Purpose {
  /**
   * - `machine`: a server or virtual machine.
   * - `machine-part`: a port, trunk, network interface or root disk.
   * - `service`: created for a Service or an Ingress.
   * - `address`: an idle IP address that was created for a machine or for the API.
   * - `data`: created for a PersistentVolumeClaim.
   * - `copy`: a snapshot or backup. These are reported but never pruned.
   */
  type: 'machine' | 'machine-part' | 'service' | 'address' | 'data' | 'copy';
  /**
   * The key of the parent that the resource is bound to, such as a port's server. The resource is an orphan only if its
   * parent is, and whatever protects one of them protects both.
   */
  partOf?: string;
  /**
   * With `partOf`: delete this resource before its parent, because without the parent it could no longer be recognised
   * as an orphan.
   */
  goesFirst?: boolean;
  /** The key of the resource that it is a snapshot or backup of. */
  copyOf?: string;
  /** All possible names of the machine that the resource was created for. */
  machines?: string[];
  /** Further ids, names and addresses by which any cluster's objects may refer to it. */
  names?: string[];
  /**
   * The Kubernetes objects that the resource was created for, such as `Service shop/front`. Only objects in its own
   * cluster count.
   */
  objects?: string[];
  /**
   * The cluster name that the creating controller is configured with, if no claim already has that name. Controllers in
   * other clusters may use the same name.
   */
  controllerName?: string;
  /**
   * For a security group: the Kubernetes objects whose traffic it admits. The group stays attached to the nodes for as
   * long as the load balancer of those objects is kept.
   */
  serves?: string[];
  /**
   * What a Service records about the resource, or about its `host`, once the Service uses it. A Service that has
   * recorded a different id or address no longer protects this resource by name. Leave it out if the controller always
   * looks the resource up by name.
   */
  recordedAs?: 'id' | 'address';
  /**
   * Set this if an object in a management cluster may record the resource, and its controller could not recreate it.
   * The resource and the other parts of its machine are then deleted only if cloudreap has the kubeconfig that lists
   * the cluster's Machines.
   */
  needsManager?: boolean;
  /**
   * Evidence from the cloud that the resource is in use, whatever Kubernetes says. Write it to follow the word "it", as
   * in "is attached".
   */
  inUse?: string;
  /**
   * Set this if the resource does not have the name that its controller would give it, since someone may have renamed
   * it to keep it. Neither the resource nor its parent is then an orphan.
   */
  renamed?: boolean;
  /** A reason to keep the resource, and only report it, even if nothing refers to it. */
  doubt?: string;
}
