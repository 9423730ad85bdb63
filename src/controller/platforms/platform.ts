// What the controller has to know about one of Cluster API's infrastructure providers.
import type { z } from 'zod';
import type { Secret } from '../../kubernetes/secret.ts';
import { type Resource, UsageError } from '../../plugin/index.ts';
import type { TargetSpec } from '../../targets/open.ts';
import type { WholeSubject } from '../objects.ts';

export interface Platform {
  /** The kind of its infrastructure cluster. */
  kind: string;
  /** The name of cloudreap's provider for its cloud. */
  provider: string;
  /** The infrastructure provider's own finalizer. */
  finalizer: string;
  /** Returns the id under which the infrastructure provider tags the cluster's resources. */
  getClusterId(subject: WholeSubject): string;
  /** Tells apart two clusters with the same id, as far as their objects can. */
  getScope?(subject: WholeSubject): string;
  /** Returns the scope that a resource is in, if that shows which cluster created it. */
  getResourceScope?(resource: Resource): string | undefined;
  /** See `CleanupSubject.ignoresMachine`. */
  ignoresMachine?(machine: Resource, subject: WholeSubject): boolean;
  /** Follows `identityRef`, and checks that the cluster's namespace may use the identity. It reads no Secret. */
  findIdentity(subject: WholeSubject, context: IdentityContext): Promise<Identity>;
}

/** What the operator has decided for every cluster. No tenant can change it. */
export interface PlatformSettings {
  capvNamespace: string;
  /** A Resource Manager that is not one of Microsoft's, and its login endpoint. */
  privateAzure?: { armEndpoint: string; authorityHost?: string };
}

export interface IdentityContext extends PlatformSettings {
  /** The namespace that the controller runs in. */
  ownNamespace: string;
  /** Reads an identity, and throws if it does not exist. */
  readIdentity<Item>(object: ObjectName, schema: z.ZodType<Item>): Promise<Item>;
}

/** Names a Secret, or an object in the infrastructure providers' API group. */
export interface ObjectName {
  kind: string;
  /** Empty for an object at cluster scope. */
  namespace: string;
  name: string;
}

export interface Identity {
  secret: { namespace: string; name: string };
  /** The object that the infrastructure provider deletes or lets go when it finishes, before the last scan. */
  hold?: ObjectName;
  buildLogin(secret: Secret): Promise<Login> | Login;
}

/** A whole login. The cloud's provider is given nothing else: no variable of this process, and no file of its disk. */
export interface Login extends Pick<TargetSpec, 'settings' | 'metadata'> {
  env?: Record<string, string | undefined>;
  files?: ReadonlyMap<string, Uint8Array>;
  authorities?: readonly string[];
}

/** The cluster has no login that cloudreap may use, so a finalizer could only block its deletion. */
export class UnusableIdentity extends UsageError {}

export function createNotAllowedError({ kind, name }: ObjectName, namespace: string): UnusableIdentity {
  return new UnusableIdentity(`the ${kind} ${name} does not allow the namespace ${namespace}`);
}

export function joinNamespaceAndName({ cluster: { metadata } }: WholeSubject): string {
  return `${metadata.namespace}-${metadata.name}`;
}
