import { parseDocument } from '../../files/document.ts';

const ID = /^\w[\w.:@/+=-]*$/;

/**
 * Reads one id a line, or a YAML or JSON list. Whatever it cannot be sure of is an error, since a list that is read
 * as shorter than it is makes live clusters due. An empty text, or a heading alone, is what a failed download leaves.
 */
export async function parseIdList(text: string, name: string): Promise<string[]> {
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(/(^|\s)#.*/, '').trim());
  if (!lines.some((line) => /[^\s,;"']/.test(line))) {
    throw new Error(`${name} is empty; to say that no cluster is live, put [] in it`);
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
