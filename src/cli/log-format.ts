export const LOG_FORMATS = ['json', 'text'] as const;

/** Without `--log-format`, logs are JSON and progress is text, except in `sweep` and `daemon`. */
export type LogFormat = (typeof LOG_FORMATS)[number];

/** Wraps a message for the user in a JSON log line. */
export function toLogLine(level: 'info' | 'error', msg: string): string {
  return JSON.stringify({ level, time: new Date().toISOString(), msg });
}

/** Converts a JSON log line to text. */
export function formatLogLine(line: string): string {
  const { level, time, msg, ...fields } = JSON.parse(line) as Record<string, unknown>;
  const pairs = Object.entries(fields).map(([name, value]) => {
    return `${name}=${typeof value === 'string' && /^[^\s"]+$/.test(value) ? value : JSON.stringify(value)}`;
  });
  return [time, level, msg, ...pairs].join(' ');
}

/** What `--format json` prints for a command that has no result. */
export function formatErrorJson(exitCode: number, message: string): object {
  return { schemaVersion: 1, type: 'error', outcome: 'error', exitCode, message };
}
