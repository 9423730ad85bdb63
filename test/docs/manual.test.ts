import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { providers } from '../../providers/index.ts';

const root = fileURLToPath(new URL('../..', import.meta.url));
const docs = readdirSync(join(root, 'docs'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const read = (page) => readFileSync(resolve(root, page), 'utf8');

function anchorsIn(page) {
  const headings = read(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

it.each(['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...docs])('every link in %s leads somewhere', (page) => {
  const links = read(page).match(/(?<=\]\()(?!https?:)[^)]+(?=\))/g) ?? [];
  const broken = links.filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? resolve(root, dirname(page), path) : page;
    return !existsSync(resolve(root, target)) || (anchor !== undefined && !anchorsIn(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

it('the README leads to every page', () => {
  expect(docs.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

it("every kind's file is in its provider's list, and every kind on its page", async () => {
  for (const entry of providers) {
    const kinds = readdirSync(join(root, 'providers', entry.name, 'kinds')).filter((file) =>
      /^(?!index).*\.ts$/.test(file),
    );
    const modules = await Promise.all(kinds.map((file) => import(join(root, 'providers', entry.name, 'kinds', file))));
    const listed = await import(join(root, 'providers', entry.name, 'kinds/index.ts'));
    const names = Object.values<{ name: string }>(listed).map(({ name }) => name);
    expect(
      modules.filter((module) => !Object.values(module).some((value) => Object.values(listed).includes(value))),
    ).toEqual([]);
    expect(names.filter((name) => !read(`docs/${entry.name}.md`).includes(`\`${name}\``))).toEqual([]);
  }
});
