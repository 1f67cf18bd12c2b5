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
export class RemoteError extends Error {
  get isRefusedLogin(): boolean {
    return isRefusedLogin(this.cause);
  }
}

/** Git's status is the same for a refused login as for an outage. Only its words tell them apart. */
const REFUSED_LOGIN =
  /Authentication failed|could not read (Username|Password)|Permission denied \(|Host key verification|returned error: 40[13]|Permission to .* denied/;

export function isRefusedLogin(error: unknown): boolean {
  return error instanceof GitError && REFUSED_LOGIN.test(error.detail);
}
