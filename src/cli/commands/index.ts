import type { CommandSpec } from '../command.ts';
import { apply } from './apply/command.ts';
import { audit } from './audit/command.ts';
import { completion } from './completion/command.ts';
import { daemon } from './daemon/command.ts';
import { demo } from './demo/command.ts';
import { awsTagDeprovision, deprovision } from './deprovision/command.ts';
import { destroy } from './destroy/command.ts';
import { doctor } from './doctor/command.ts';
import { explain } from './explain/command.ts';
import { history } from './history/command.ts';
import { prune } from './prune/command.ts';
import { repair } from './repair/command.ts';
import { extend, keep, unkeep } from './protect/command.ts';
import { sweep } from './sweep/command.ts';

export const commands: readonly CommandSpec<never>[] = [
  destroy,
  prune,
  apply,
  repair,
  audit,
  explain,
  sweep,
  daemon,
  extend,
  keep,
  unkeep,
  history,
  deprovision,
  awsTagDeprovision,
  doctor,
  demo,
  completion,
];
