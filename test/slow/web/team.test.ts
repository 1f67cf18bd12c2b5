import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { choose, goTo, inspect, press, sees, useBrowser } from '../../support/browser.ts';
import { runCli, spawnCli } from '../../support/cli.ts';
import { startGitea } from '../../support/gitea.ts';
import { freePort } from '../../support/ports.ts';
import { scratch, writeFiles } from '../../support/repository.ts';
import { eventsOf, held, world } from '../../support/world.ts';

const visit = useBrowser();
let gitea;
let people;
beforeAll(async () => {
  gitea = await startGitea();
  people = { lead: await gitea.addUser('lead'), ana: await gitea.addUser('ana') };
});
afterAll(() => gitea?.stop());

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** A held task, and `lastword serve` for it on a host with no checkout, under a path of a reverse proxy. */
async function team(webOf) {
  const port = await freePort();
  const proxy = await listen((incoming, response) => {
    const { host: _, ...headers } = incoming.headers;
    const outgoing = request(
      { host: '127.0.0.1', port, path: incoming.url, method: incoming.method, headers },
      (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(
      outgoing.on('error', () =>
        response.headersSent ? response.destroy() : response.writeHead(502).end('Bad gateway'),
      ),
    );
  });
  const url = `http://127.0.0.1:${proxy}/lastword`;
  const app = await gitea.admin.api('POST', '/user/applications/oauth2', {
    name: 'lastword',
    confidential_client: true,
    redirect_uris: [`${url}/auth/callback`],
  });

  const sent = [];
  const hook = await listen(async (incoming, response) => {
    sent.push(JSON.parse(Buffer.concat(await incoming.toArray())));
    response.end();
  });
  const notify = [{ slack: `http://127.0.0.1:${hook}/slack` }, { webhook: `http://127.0.0.1:${hook}/hook` }];
  const shop = await world({
    config: { web: { url }, notify, policy: { stages: [{ name: 'sign-off', approvers: ['lead@example.com'] }] } },
  });
  const task = await shop.start({ responsibleUserId: 'lead@example.com' });
  await held(task);

  const cwd = scratch();
  const write = ({ allow, ...more }) => {
    const oidc = { issuer: gitea.url, clientId: app.client_id, clientSecret: '${OIDC_SECRET}', ...more };
    writeFiles(cwd, {
      'lastword.yaml': JSON.stringify({
        repo: `file://${shop.repo.dir}`,
        taskQueue: shop.taskQueue,
        web: { url, oidc, allow },
      }),
    });
  };
  write(webOf);
  // An edit counts within a second, and a sign-in that began before it does not.
  const configure = (web) => {
    write(web);
    return delay(1100);
  };
  const serve = async () => {
    const env = { ...shop.env, LASTWORD_STATE_DIR: scratch(), OIDC_SECRET: app.client_secret };
    const server = spawnCli(['serve', '--port', `${port}`], { cwd, env });
    onTestFinished(() => server.child.kill('SIGKILL'));
    await expect.poll(() => server.output.stdout + server.output.stderr).toContain('Listening');
    return server;
  };
  return { ...shop, url, task, sent, configure, serve, server: await serve() };
}

async function authorize(page) {
  await page.locator('#authorize-app').click();
}

async function signIn(link, { login, password }) {
  const page = await visit(link);
  await goTo(page, 'Sign in');
  await page.locator('#user_name').fill(login);
  await page.locator('#password').fill(password);
  await page.keyboard.press('Enter');
  await authorize(page);
  return page;
}

test("from Slack's link through the provider to a decision, with the server restarted on the way", async () => {
  const subject = `${(await people.lead.api('GET', '/user')).id}`;
  const { url, task, sent, serve, server, cli } = await team({
    allow: ['*@example.com'],
    people: { 'lead@example.com': subject },
  });
  const link = `${url}/tasks/${task.id}`;
  await expect.poll(() => sent).toHaveLength(2);
  expect(JSON.stringify(sent.find(({ blocks }) => blocks))).toContain(`<${link}|Open the task>`);
  expect(sent.find(({ state }) => state).url).toBe(link);
  expect((await cli('show', task.id)).stdout).toContain(link);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);

  const page = await signIn(link, people.lead);
  await sees(page, 'ready for a sign-off');
  await goTo(page, 'Changes');
  await sees(page, 'work.txt');
  await goTo(page, 'Logs');
  await sees(page, 'This transcript is on another host');

  // Another port is the same site, so the browser sends the cookie along.
  const target = `${url}/api/tasks/${task.id}/approve`;
  const form = `<form method=post enctype=text/plain action="${target}"><input name='{"hold":1,"comment":"' value='"}'></form><iframe src="${link}"></iframe>`;
  const other = await page.context().newPage();
  await other.goto(
    `http://127.0.0.1:${await listen((_, response) => response.setHeader('content-type', 'text/html').end(form))}`,
  );
  expect(await other.frames()[1].content()).not.toContain('assets/');
  const tries = await other.evaluate((to) => {
    const send = (init) =>
      fetch(to, { method: 'POST', credentials: 'include', body: '{"hold":1}', ...init }).then(
        ({ type }) => type,
        () => 'blocked',
      );
    return Promise.all([send({ headers: { 'content-type': 'application/json' } }), send({ mode: 'no-cors' })]);
  }, target);
  expect(tries[0]).toBe('blocked');
  await other.evaluate('document.forms[0].submit()');
  await sees(other, 'answers only its own pages');
  await other.goto(`${target}?hold=1`);
  await other.close();
  expect((await task.state()).hold.number).toBe(1);

  await choose(page, 'Approve', { Comment: 'Ship it.' });
  server.child.kill('SIGTERM');
  expect((await server.ended).code).toBe(0);
  await sees(page, 'Offline');
  await press(page, 'Approve');
  await sees(page, 'safe to send again');
  await inspect(page, 'offline');
  await task.comment({ by: 'lead@example.com', comment: 'Said while it was away.' });
  await serve();
  // The page moves up as the notice goes, and a click is lost if its target moves while the button is down.
  await page.getByText('Offline').waitFor({ state: 'detached' });
  await goTo(page, 'Overview');
  await page.getByText('Hold 1: Sign-off').click();
  await sees(page, 'Said while it was away.');
  await press(page, 'Approve');
  await sees(page, 'You approved');
  expect((await eventsOf(task, 'decision.accepted')).at(-1)).toMatchObject({
    by: 'lead@example.com',
    comment: 'Ship it.',
  });

  // Until then the footer moves.
  await page.locator('.standing').getByText('Ended').waitFor();
  await press(page, 'Sign out');
  await sees(page, 'Sign in to lastword');
  expect((await page.request.get(`${url}/api/tasks`)).status()).toBe(401);
});

test('an address that nobody confirmed lets nobody in; nor does a trusted one that is not allowed', async () => {
  const { url, task, configure } = await team({ allow: ['*@example.com'] });
  const stranger = await visit(`${gitea.url}/user/sign_up`);
  const fields = {
    user_name: 'stranger',
    email: 'boss@example.com',
    password: 'a-password-for-tests',
    retype: 'a-password-for-tests',
  };
  for (const [id, text] of Object.entries(fields)) await stranger.locator(`#${id}`).fill(text);
  await Promise.all([stranger.waitForURL(`${gitea.url}/`), stranger.keyboard.press('Enter')]);
  await stranger.goto(`${url}/auth/sign-in`);
  await authorize(stranger);
  await sees(stranger, 'Nothing shows that boss@example.com is yours');
  await inspect(stranger, 'sign-in');
  expect((await stranger.request.get(`${url}/api/tasks/${task.id}`)).status()).toBe(401);

  await configure({ allow: ['ana@example.com'], trustEmail: true });
  const ana = await signIn(`${url}/tasks/${task.id}`, people.ana);
  await sees(ana, 'This hold is for lead@example.com to decide');
  expect(await ana.getByRole('radio').count()).toBe(0);
  const approval = await ana.request.post(`${url}/api/tasks/${task.id}/approve`, { data: { hold: 1 } });
  expect((await approval.json()).reason).toContain('ana@example.com is not an assignee');
  await goTo(stranger, 'Sign in');
  await sees(stranger, 'boss@example.com is not allowed here');
  await stranger.goto(`${url}/auth/callback?code=made-up&state=made-up`);
  await sees(stranger, 'did not begin in this browser');

  await goTo(ana, 'Inbox');
  await configure({ allow: ['lead@example.com'], trustEmail: true });
  await sees(ana, 'Sign in to lastword');
});

test('with no sign-in configured, it listens on loopback only', async () => {
  const { repo, env } = await world({ worker: false });
  const { code, stderr } = await runCli(['serve', '--host', '0.0.0.0', '--port', '0'], { cwd: repo.dir, env });
  expect([code, stderr]).toEqual([1, expect.stringContaining('loopback only')]);
});
