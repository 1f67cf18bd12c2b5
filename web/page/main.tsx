import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Router } from 'wouter-preact';
import type { Me, SignedOut } from '../api/shapes.js';
import { asApiError, listeners, post, TOKEN_KEY } from './api.js';
import { useResource } from './hooks.js';
import { Loading, Trouble } from './parts/parts.js';
import { Moved } from './screens/moved.js';
import { SignIn } from './screens/sign-in.js';
import { Shell } from './shell.js';

/** Trades the ticket of a link for a token. Returns why that failed, if it did. */
async function redeemLink(): Promise<string | undefined> {
  const { user, ticket } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!ticket) return undefined;
  history.replaceState(null, '', `${location.pathname}${location.search}`);
  try {
    localStorage.setItem(TOKEN_KEY, (await post<{ token: string }>('auth/ticket', { user, ticket })).token);
    return undefined;
  } catch (error) {
    return asApiError(error).message;
  }
}

function App({ linkProblem }: { linkProblem?: string }): VNode {
  const [signedOut, setSignedOut] = useState<SignedOut>();
  listeners.onSignedOut = setSignedOut;
  const { data: me, error } = useResource<Me>('api/me');
  useEffect(() => {
    // A new link was opened, here or in another tab. What has been typed is stored.
    addEventListener('hashchange', () => location.hash.includes('ticket=') && location.reload());
    addEventListener('storage', ({ key, newValue }) => key === TOKEN_KEY && newValue && location.reload());
  }, []);

  if (signedOut?.movedTo) return <Moved hostname={signedOut.movedTo} linkProblem={linkProblem} />;
  if (signedOut) return <SignIn {...signedOut} refusal={signedOut.refusal ?? linkProblem} />;
  if (me) return <Shell me={me} />;
  return (
    <main class="page narrow">
      <h1 class="unseen">lastword</h1>
      <Trouble error={error} />
      <Loading what="the page" />
    </main>
  );
}

const base = new URL(document.baseURI).pathname.replace(/\/$/, '');
render(
  <Router base={base}>
    <App linkProblem={await redeemLink()} />
  </Router>,
  document.body.appendChild(document.createElement('div')),
);
