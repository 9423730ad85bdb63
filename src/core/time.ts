/** Formats milliseconds since 1970 as ISO 8601 in UTC. */
export function formatIsoTime(ms: number): string {
  return new Date(ms).toISOString();
}

/** Like `isoTime`, but without fractions of a second. Tags and messages use this form. */
export function formatIsoSeconds(ms: number): string {
  return formatIsoTime(ms).replace(/\.\d+Z$/, 'Z');
}
