/** A git command that failed, could not start or ran out of time. */
export class GitError extends Error {
  constructor(
    readonly subcommand: string,
    /** What git said, or why it said nothing. */
    readonly detail: string,
    options?: ErrorOptions,
  ) {
    super(`git ${subcommand} failed: ${detail}`, options);
  }
}

/** The remote was reached, and would not take the push: a hook, a protected branch, a size limit. */
export class PushRefusedError extends GitError {}

/** A compare-and-swap was lost: the ref is no longer where the caller saw it. */
export class RefMovedError extends GitError {}

/** The remote stayed out of reach, or refused the login. */
export class RemoteError extends Error {}
