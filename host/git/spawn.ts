import { execFile } from 'node:child_process';

export interface GitCall {
  args: string[];
  cwd: string;
  env: Record<string, string>;
  input?: string;
}

export interface GitExit {
  /** A status, or why there is none. */
  code: number | string;
  stdout: string;
  stderr: string;
}

export function spawnGit({ args, cwd, env, input }: GitCall, signal?: AbortSignal): Promise<GitExit> {
  return new Promise((resolve) => {
    const child = execFile('git', args, { cwd, env, signal, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? `killed by ${error.signal}`) : 0, stdout, stderr }),
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}
