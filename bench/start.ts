import { demos } from '../simulators/index.ts';
import type { Figure, Part } from './part.ts';
import { runProgram } from './program.ts';

/** A provider's own code, but for the entry that lists its flags, and the packages that only it uses. */
const CODE_OF = {
  openstack: /dist\/providers\/openstack\/(?!entry)/,
  azure: /dist\/providers\/azure\/(?!entry)|node_modules\/@azure\//,
  vsphere: /dist\/providers\/vsphere\/(?!entry)|node_modules\/saxes\//,
};

const asModule = (source: string): string => `data:text/javascript,${encodeURIComponent(source)}`;
const LOAD_HOOK = `import { writeSync } from 'node:fs';
  export function load(url, context, next) { writeSync(2, url + '\\n'); return next(url, context); }`;
const NAME_LOADS = asModule(
  `import { register } from 'node:module'; register(${JSON.stringify(asModule(LOAD_HOOK))});`,
);

async function loadFigure(provider: string): Promise<Figure> {
  const demo = await demos[provider]();
  try {
    const { stderr } = await runProgram(['audit', ...demo.flags], demo.env, { nodeFlags: ['--import', NAME_LOADS] });
    const owners = stderr.split('\n').flatMap((url) => Object.keys(CODE_OF).filter((name) => CODE_OF[name].test(url)));
    const own = owners.filter((name) => name === provider).length;
    if (!own) throw new Error(`no module of ${provider} was seen to load`);
    const name = `an audit on ${provider}: modules of other providers`;
    return { name, value: owners.length - own, must: 'at most', limit: 0, basis: `it loads ${own} of its own` };
  } finally {
    await demo.close();
  }
}

export const start: Part = {
  name: 'start',
  about: 'the built program, in real time',
  async *measure() {
    for (const provider of Object.keys(CODE_OF)) yield loadFigure(provider);
  },
};
