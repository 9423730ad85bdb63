// Runs the Azure provider, Microsoft's login library included, with no socket. It needs no test runner.
import { azure } from '../../../providers/azure/entry.ts';
import { AzureCloud } from '../../../simulators/azure/cloud.ts';
import type { Front } from '../../../simulators/shared/server.ts';
import { inProcess } from '../../support/in-process.ts';

export const ORIGIN = 'https://azure.invalid';
export const ENV = AzureCloud.env(ORIGIN);
export const FLAGS = ['--arm-endpoint', ORIGIN];

/** The provider, whose every request goes to `front`. */
export const azureAt = (front: Pick<Front, 'answer'>) => inProcess(azure, front);
