// Usage: node server.mjs [PORT]
import { startToyCloud } from './cloud.mjs';

console.log((await startToyCloud(Number(process.argv[2] ?? 8787))).url);
