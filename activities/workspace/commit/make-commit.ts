import wrapAnsi from 'wrap-ansi';
import type { Position } from '../../../contract/index.js';
import { GitError } from '../../../host/git/errors.js';
import { entriesOf } from '../../../host/git/git.js';
import type { Store } from '../../../host/git/store.js';
import type { Author, CommitSettings, Job } from '../../../project/settings.js';
import { inert, printable } from '../../../text/index.js';

export interface NewCommit {
  taskId: string;
  tree: string;
  parents: string[];
  subject: string;
  body: string | null;
}

const NOBODY: Author = { name: 'lastword', email: 'lastword@localhost' };
const BODY_WIDTH = 72;

/** Every commit that lastword publishes is made here, with the configuration's author, sign-off and signature. */
export async function makeCommit(
  job: Job,
  store: Store,
  { taskId, tree, parents, subject, body }: NewCommit,
): Promise<string> {
  const { signOff, sign } = job.settings.commit;
  const { name, email } = await authorOf(job.settings.commit, store);
  const trailers = [`Lastword-Task: ${taskId}`, ...(signOff ? [`Signed-off-by: ${name} <${email}>`] : [])];
  const words = [job.redact(subject), body ? bodyText(job.redact(body)) : ''];
  const message = [...(job.settings.forge ? words.map(inert) : words), trailers.join('\n')];
  const args = [
    'commit-tree',
    sign ? '--gpg-sign' : '--no-gpg-sign',
    ...parents.flatMap((parent) => ['-p', parent]),
    tree,
  ];
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  return await store.git(args, { env, input: `${message.filter(Boolean).join('\n\n')}\n` });
}

/** An agent cannot sign off, or name a co-author or a reviewer, in anyone's name. */
function bodyText(text: string): string {
  const lines = printable(text).trim().split('\n');
  const wrapped = lines.map((line) => (line.length > BODY_WIDTH ? wrapAnsi(line, BODY_WIDTH) : line)).join('\n');
  return wrapped.replace(/^[ \t]*([\w-]+-by|Lastword-\w+)[ \t]*:/gim, '$1');
}

async function authorOf({ author, signOff }: CommitSettings, store: Store): Promise<Author> {
  if (author) return author;
  const entries = entriesOf(await store.git(['config', '-z', '--get-regexp', '^user\\.(name|email)$'], { allow: [1] }));
  const { 'user.name': name, 'user.email': email } = Object.fromEntries(entries.map((entry) => entry.split('\n')));
  if (email) return { name: name || email, email };
  if (signOff)
    throw new Error(
      "commit.signOff: there is nobody to sign off. Set commit.author, or git's user.name and user.email",
    );
  return NOBODY;
}

/** Finds a missing identity or key before an agent has been paid. */
export async function requireCommits(job: Job, store: Store, { taskId, base }: Position): Promise<void> {
  const { sign, signOff } = job.settings.commit;
  if (!sign && !signOff) return;
  await makeCommit(job, store, { taskId, tree: base.tree, parents: [], subject: 'A trial', body: null }).catch(
    (error: unknown) => {
      throw error instanceof GitError ? new Error(`commit.sign: git cannot sign a commit: ${error.detail}`) : error;
    },
  );
}
