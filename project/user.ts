import { userInfo } from 'node:os';
import { runGit } from '../host/git/git.js';

/** Who the person at this machine is: git's `user.email` in that folder, else their login name. */
export async function localUser(cwd: string): Promise<string> {
  const { stdout } = await runGit(['config', '--default', '', 'user.email'], { cwd, asUser: true });
  return stdout.trim() || userInfo().username;
}
