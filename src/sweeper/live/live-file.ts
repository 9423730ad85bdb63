import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { decodeText, MAX_TEXT_BYTES } from '../../files/text.ts';
import { isRecord, messageOf, untilAborted } from '../../plugin/index.ts';

const PRINT_FILE = `require('node:fs').createReadStream(process.argv[1])
  .on('error', (error) => { console.error(error.message); process.exit(1); })
  .pipe(process.stdout)`;

/**
 * Reads the file in a child process, which can be killed. A read from a dead mount, or from a pipe without a writer,
 * cannot be cancelled and would keep Node from exiting.
 */
export async function readLiveFile(path: string, signal: AbortSignal): Promise<string> {
  const options = {
    encoding: 'buffer',
    maxBuffer: MAX_TEXT_BYTES,
    env: {},
    signal,
    killSignal: 'SIGKILL',
  } as const;
  const reading = promisify(execFile)(process.execPath, ['--eval', PRINT_FILE, path], options);
  const { stdout } = await untilAborted(reading, signal).catch((error: unknown) => {
    const stderr = isRecord(error) && Buffer.isBuffer(error.stderr) ? error.stderr.toString().trim() : '';
    throw new Error(`cannot read ${path}: ${stderr || messageOf(error)}`);
  });
  return decodeText(stdout, path);
}
