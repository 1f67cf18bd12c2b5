import type { VNode } from 'preact';
import { useLocation } from 'wouter-preact';
import type { SignedOut } from '../../api/shapes.js';
import { withQuery } from '../api.js';
import { useTitle } from '../hooks.js';
import { Icon, Notice } from '../parts/parts.js';

export function SignIn({ signIn, refusal }: SignedOut): VNode {
  useTitle('Sign in');
  const [path] = useLocation();
  // Someone may be about to paste it into a shell.
  const id = /^\/tasks\/(\w[\w.-]*)(\/|$)/.exec(path)?.[1];
  return (
    <main class="sign-in card">
      <span class="brand">
        <Icon name="steps" />
      </span>
      <h1>Sign in to lastword</h1>
      {refusal && (
        <Notice tone="bad" role="alert">
          {refusal}
        </Notice>
      )}
      {signIn === 'oidc' ? (
        <>
          <p class="quiet">Agents write and review the code. You have the last word.</p>
          <a class="button primary busy" href={withQuery('auth/sign-in', { next: `${path}${location.search}` })}>
            Sign in
          </a>
        </>
      ) : (
        <>
          <p class="quiet">Run this in the repository, and open the link that it prints.</p>
          <pre class="output">lastword open {id}</pre>
        </>
      )}
    </main>
  );
}
