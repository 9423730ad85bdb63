// Measures text in terminal columns. A Chinese character or an emoji takes two, and a combining accent takes none.
import stringWidth from 'string-width';

/**
 * Matches a run of non-ASCII characters, together with the ASCII character before it, which a combining mark may
 * modify.
 */
const NON_ASCII_RUN = /([ -~]?[^ -~]+)/;

/**
 * Returns a function that measures the many cells of one table. `string-width` is about fifty times slower on text that
 * is not pure ASCII. Names tend to repeat such a part, as in `本番-worker-1`, so each part is measured only once.
 */
export function createWidthMeasurer(): (text: string) => number {
  const cache = new Map<string, number>();
  function measureRun(run: string): number {
    const width = cache.get(run) ?? stringWidth(run);
    cache.set(run, width);
    return width;
  }
  return (text) => {
    if (!NON_ASCII_RUN.test(text)) return stringWidth(text);
    // The pattern has a capturing group, so `split` puts the runs at the odd indexes.
    return text
      .split(NON_ASCII_RUN)
      .reduce((sum, part, index) => sum + (index % 2 ? measureRun(part) : stringWidth(part)), 0);
  };
}

/** Truncates or pads a line to exactly this many columns. It never splits a character or takes an accent off one. */
export function fitToWidth(text: string, width: number): string {
  let fitted = '';
  let used = 0;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    const segmentWidth = stringWidth(segment);
    if (used + segmentWidth > width) break;
    fitted += segment;
    used += segmentWidth;
  }
  return fitted + ' '.repeat(width - used);
}

/** Replaces the middle of a text that is too wide with "…". Similar names usually differ at the end, so that is kept. */
export function shortenToWidth(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  const characters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  const start = fitToWidth(text, Math.floor((width - 1) / 2)).trimEnd();
  let end = '';
  for (const character of characters.toReversed()) {
    if (stringWidth(`${start}…${character}${end}`) > width) break;
    end = character + end;
  }
  return `${start}…${end}`;
}
