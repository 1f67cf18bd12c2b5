import { messageOf, oneLine } from '../../text/index.js';
import { outputOf } from '../process/capture.js';
import { ensureBubblewrap } from './bubblewrap.js';

export interface Namespace {
  /** The words to put before a command. */
  prefix: string[];
  /** Why there are none. */
  problem?: string;
}

/** A loopback of its own for a trusted program, which keeps its files and its process ids. */
export async function networkNamespace(say: (message: string) => void): Promise<Namespace> {
  if (process.platform !== 'linux') return { prefix: [], problem: 'this system has no network namespaces' };
  try {
    const prefix = [await ensureBubblewrap(say), '--unshare-net', '--dev-bind', '/', '/', '--'];
    await outputOf([...prefix, 'true'], { cwd: '/', timeoutMs: 60_000 });
    return { prefix };
  } catch (error) {
    return { prefix: [], problem: oneLine(messageOf(error), 300) };
  }
}
