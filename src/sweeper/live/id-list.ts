import { parseDocument } from '../../files/document.ts';

const ID = /^\w[\w.:@/+=-]*$/;

/**
 * Parses one id per line, or a YAML or JSON list. Anything doubtful is an error, because an id that is missed would
 * make a live cluster due for deletion. An empty text, or one with only a heading, is an error too, because a failed
 * download looks like that.
 */
export async function parseIdList(text: string, name: string): Promise<string[]> {
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(/(^|\s)#.*/, '').trim());
  if (!lines.some((line) => /[^\s,;"']/.test(line))) {
    throw new Error(`${name} is empty. If no cluster is live, write [] in it`);
  }
  if (/^[[-]/.test(lines.find(Boolean) ?? '')) {
    const { value, where } = await parseDocument(text, name);
    if (!Array.isArray(value)) throw new Error(`${name} is not a list of cluster ids`);
    return value.map((item: unknown, index) => validateId(typeof item === 'string' ? item.trim() : '', where([index])));
  }
  return lines.flatMap((line, index) => {
    const cells = line.split(/[,;\t]/).map((cell) =>
      cell
        .trim()
        .replace(/^(["'])(.*)\1$/, '$2')
        .trim(),
    );
    return cells.filter(Boolean).map((cell) => validateId(cell, `${name}, line ${index + 1}`));
  });
}

function validateId(id: string, where: string): string {
  if (!ID.test(id) || id.endsWith(':')) throw new Error(`${where}: this is not a cluster id`);
  return id;
}
