import type { Provider } from 'cloudreap/plugin';
import { logIn, signIn } from './auth/login.ts';
import { reachProject } from './auth/projects.ts';
import { LIMITS, SERVICE_ALIASES } from './client/services.ts';
import { sessionOf } from './session.ts';
import { survey } from './survey.ts';

export const provider: Provider = {
  name: 'openstack',
  services: LIMITS,
  serviceAliases: SERVICE_ALIASES,
  async connect(request, host) {
    const { project: word } = request.settings;
    if (typeof word !== 'string') return sessionOf(await logIn(request, host));
    const { login, project } = await reachProject(await signIn(request, host), word, request.signal, host);
    return sessionOf(login, project);
  },
  survey,
};
