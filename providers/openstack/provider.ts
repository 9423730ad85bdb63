import type { Provider } from 'cloudreap/plugin';
import { logIn, signIn } from './auth/login.ts';
import { logInToProject } from './auth/projects.ts';
import { LIMITS, SERVICE_ALIASES } from './client/services.ts';
import { discoverProjects } from './discovery.ts';
import { createSession } from './session.ts';

export const provider: Provider = {
  name: 'openstack',
  services: LIMITS,
  serviceAliases: SERVICE_ALIASES,
  async connect(request, host) {
    const { project: word } = request.settings;
    if (typeof word !== 'string') return createSession(await logIn(request, host));
    const { login, project } = await logInToProject(await signIn(request, host), word, request.signal, host);
    return createSession(login, project);
  },
  survey: discoverProjects,
};
