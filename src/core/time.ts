import { pluralize } from './words.ts';

const UNIT_SECONDS = { day: 86_400, hour: 3600, minute: 60 };

/** Formats an age for a sentence, rounded down to its largest unit, as in "4 minutes". */
export function formatAgeInWords(seconds: number): string {
  for (const [unit, size] of Object.entries(UNIT_SECONDS)) {
    if (seconds >= size) return pluralize(Math.floor(seconds / size), unit);
  }
  return pluralize(seconds, 'second');
}

/** Formats milliseconds since 1970 as ISO 8601 in UTC. */
export function formatIsoTime(ms: number): string {
  return new Date(ms).toISOString();
}

/** Like `isoTime`, but without fractions of a second. Tags and messages use this form. */
export function formatIsoSeconds(ms: number): string {
  return formatIsoTime(ms).replace(/\.\d+Z$/, 'Z');
}
