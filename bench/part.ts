// The shape of a part of the benchmark. A part is one file, and one line in main.ts.

export interface Figure {
  name: string;
  value: number;
  /** Such as `s`, `MB` or `%`. A count has none. */
  unit?: string;
  must: 'at most' | 'at least' | 'under';
  limit: number;
  /** Where the limit comes from, with the baseline that was measured for it: `0.9 x the baseline's 20.5 s`. */
  basis?: string;
}

export interface Part {
  /** What `npm run bench -- NAME` takes. */
  name: string;
  /** What it runs against, and on which clock. */
  about: string;
  /** Says what this machine lacks, if anything. The part is then skipped, unless it was asked for by name. */
  lacks?(): Promise<string | undefined>;
  /** Throws if a run fails or leaves something behind, because the time of an incorrect run means nothing. */
  measure(): AsyncIterable<Figure>;
}

export function holds({ value, must, limit }: Figure): boolean {
  if (must === 'under') return value < limit;
  return must === 'at most' ? value <= limit : value >= limit;
}

export function amount(value: number, unit?: string): string {
  const digits = value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 2 : 1 });
  return unit === undefined ? digits : `${digits}${unit === '%' ? '' : ' '}${unit}`;
}

const MAX_GROWTH = 12;

interface Cost {
  seconds: number;
  cpuSeconds: number;
  peakMb: number;
  requests?: number;
  stdoutLength?: number;
}

/** The figure is how much the CPU time, the requests or the output grew at ten times the size, whichever grew most. */
export function compareSizes(name: string, small: Cost, large: Cost): Figure {
  const requests = small.requests ? large.requests / small.requests : 0;
  const basis = [
    `CPU ${amount(small.cpuSeconds)} to ${amount(large.cpuSeconds, 's')}`,
    ...(requests ? [`${amount(small.requests)} to ${amount(large.requests)} requests`] : []),
    ...(small.stdoutLength ? [`${amount(large.stdoutLength / small.stdoutLength)} times the output`] : []),
    `then ${amount(large.peakMb, 'MB')} and ${amount(large.seconds, 's')} in all`,
  ].join(', ');
  const output = small.stdoutLength ? large.stdoutLength / small.stdoutLength : 0;
  const value = Math.max(large.cpuSeconds / small.cpuSeconds, requests, output);
  return { name, value, unit: 'times', must: 'at most', limit: MAX_GROWTH, basis };
}
