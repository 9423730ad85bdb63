// Compiled by surface.test.ts, and never run. Code that was written against 0.1.0 has to compile against today's types.
import type * as Now from '../../dist/src/index.js';
import type * as Then from '../fixtures/0.1.0/types/index.js';

type Fits<Given extends Wanted, Wanted> = Given;
type Public<Instance> = Pick<Instance, keyof Instance>;
/** The one value that `State` has gained. Code that switches over every state needs a case for it. */
type NewState = 'unconfirmed';
type WithoutNewState<Type> = Type extends NewState
  ? never
  : Type extends Promise<infer Value>
    ? Promise<WithoutNewState<Value>>
    : Type extends (...parameters: infer Parameters) => infer Result
      ? (...parameters: Parameters) => WithoutNewState<Result>
      : { [Key in keyof Type]: WithoutNewState<Type[Key]> };
type Classes = 'CloudError' | 'Compactor' | 'QuirkFound' | 'ScanLog' | 'UsageError';

export type WhatTheyHandUs = [
  Fits<Then.Claim, Now.Claim>,
  Fits<Then.CloudErrorDetails, Now.CloudErrorDetails>,
  Fits<Then.ClusterOptions, Now.ClusterOptions>,
  Fits<Then.ConnectOptions, Now.ConnectOptions>,
  Fits<Then.Gap, Now.Gap>,
  Fits<Then.HttpRequest, Now.HttpRequest>,
  Fits<Then.Inheritance, Now.Inheritance>,
  Fits<Then.Inventory, Now.Inventory>,
  Fits<Then.KeepRule, Now.KeepRule>,
  Fits<Then.Kind, Now.Kind>,
  Fits<Then.Limit, Now.Limit>,
  Fits<Then.Link, Now.Link>,
  Fits<Then.Log, Now.Log>,
  Fits<Then.Place, Now.Place>,
  Fits<Then.Progress, Now.Progress>,
  Fits<Then.Protection, Now.Protection>,
  Fits<Then.Provider, Now.Provider>,
  Fits<Then.ProviderEntry, Now.ProviderEntry>,
  Fits<Then.Relation, Now.Relation>,
  Fits<Then.Resource, Now.Resource>,
  Fits<Then.SendOptions, Now.SendOptions>,
  Fits<Then.ServiceLimits, Now.ServiceLimits>,
  Fits<Then.Session, Now.Session>,
  Fits<Then.SettingSpec, Now.SettingSpec>,
  Fits<Then.Settings, Now.Settings>,
  Fits<Then.TlsOptions, Now.TlsOptions>,
  Fits<Then.Usage, Now.Usage>,
];

export type WhatWeHandThem = [
  Fits<WithoutNewState<Now.AuditReport>, Then.AuditReport>,
  Fits<WithoutNewState<Now.ClusterReport>, Then.ClusterReport>,
  Fits<Now.ConnectRequest, Then.ConnectRequest>,
  Fits<WithoutNewState<Now.Connection>, Then.Connection>,
  Fits<WithoutNewState<Now.DestroyEvent>, Then.DestroyEvent>,
  Fits<Now.FailureKind, Then.FailureKind>,
  Fits<Now.Host, Then.Host>,
  Fits<Now.Http, Then.Http>,
  Fits<Now.HttpReply, Then.HttpReply>,
  Fits<Now.Outcome, Then.Outcome>,
  Fits<Now.ReplyHead, Then.ReplyHead>,
  Fits<WithoutNewState<Now.ResourceReport>, Then.ResourceReport>,
  Fits<Now.ScanRequest, Then.ScanRequest>,
  Fits<WithoutNewState<Now.State>, Then.State>,
  Fits<Now.StepContext, Then.StepContext>,
  Fits<Now.TargetReport, Then.TargetReport>,
  Fits<Now.Verdict, Then.Verdict>,
  Fits<WithoutNewState<typeof Now.connect>, typeof Then.connect>,
  Fits<Omit<typeof Now, Classes | 'connect'>, Omit<typeof Then, Classes | 'connect'>>,
];

export type TheClasses = [
  Fits<Public<Now.CloudError>, Public<Then.CloudError>>,
  Fits<ConstructorParameters<typeof Then.CloudError>, ConstructorParameters<typeof Now.CloudError>>,
  Fits<Public<Now.Compactor>, Public<Then.Compactor>>,
  Fits<ConstructorParameters<typeof Then.Compactor>, ConstructorParameters<typeof Now.Compactor>>,
  Fits<Public<Now.QuirkFound>, Public<Then.QuirkFound>>,
  Fits<ConstructorParameters<typeof Then.QuirkFound>, ConstructorParameters<typeof Now.QuirkFound>>,
  Fits<Public<Now.ScanLog>, Public<Then.ScanLog>>,
  Fits<ConstructorParameters<typeof Then.ScanLog>, ConstructorParameters<typeof Now.ScanLog>>,
  Fits<Public<Now.UsageError>, Public<Then.UsageError>>,
  Fits<ConstructorParameters<typeof Then.UsageError>, ConstructorParameters<typeof Now.UsageError>>,
];

// @ts-expect-error This line compiles if the types have decayed to any.
export type Control = Fits<Now.AuditReport, Then.ClusterReport>;
