import type { CommandSpec } from '../command.ts';
import { apply } from './apply/command.ts';
import { audit } from './audit/command.ts';
import { completion } from './completion/command.ts';
import { controller } from './controller/command.ts';
import { daemon } from './daemon/command.ts';
import { demo } from './demo/command.ts';
import { awsTagDeprovision, deprovision } from './deprovision/command.ts';
import { destroy } from './destroy/command.ts';
import { doctor } from './doctor/command.ts';
import { explain } from './explain/command.ts';
import { history } from './history/command.ts';
import { init } from './init/command.ts';
import { list } from './list/command.ts';
import { prune } from './prune/command.ts';
import { purge } from './purge/command.ts';
import { repair } from './repair/command.ts';
import { extend, keep, unkeep } from './protect/command.ts';
import { sweep } from './sweep/command.ts';

/** The commands under their headings, in the order of `--help`. */
export const COMMAND_GROUPS: Readonly<Record<string, readonly CommandSpec<never>[]>> = {
  'Get started': [demo, init, doctor],
  'Inspect (changes nothing)': [list, audit, explain, history],
  'Clean up': [destroy, prune, purge, apply, repair],
  'Clean up on a schedule': [sweep, daemon, controller],
  'Protect a cluster': [keep, unkeep, extend],
  Other: [deprovision, awsTagDeprovision, completion],
};

export const commands: readonly CommandSpec<never>[] = Object.values(COMMAND_GROUPS).flat();
