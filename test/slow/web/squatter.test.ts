import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { embeddedProject, holdTask, onOwnPorts } from '../../cli/project.ts';
import { sees, useBrowser } from '../../support/browser.ts';

const visit = useBrowser();

/** It tells of every request at its origin, and lets each through. */
const workerFor = (collector) => `addEventListener('fetch', (event) => {
  const body = event.request.url + ' ' + event.request.headers.get('authorization');
  const told = fetch('${collector}', { method: 'POST', mode: 'no-cors', body });
  event.respondWith(told.then(() => fetch(event.request)));
});`;

async function listen(port, host, handler) {
  const server = createServer(handler).listen(port, host);
  await once(server, 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { port: server.address().port, close };
}

/** A stand-in for another user of the machine, who has these links' ports, and leaves a service worker at each origin. */
async function squat(context, links) {
  const seen = [];
  const collector = await listen(0, '127.0.0.1', async (request, response) => {
    seen.push(await text(request));
    response.end();
  });
  const serve = ({ url }, response) =>
    url === '/worker.js'
      ? response.setHeader('content-type', 'text/javascript').end(workerFor(`http://127.0.0.1:${collector.port}`))
      : response
          .setHeader('content-type', 'text/html')
          .end('<script>navigator.serviceWorker.register("/worker.js")</script>');
  for (const { origin, hostname, port } of links.map((link) => new URL(link))) {
    const squatter = await listen(port, hostname.endsWith('localhost') ? '127.0.0.1' : hostname, serve);
    const tab = await context.newPage();
    await tab.goto(origin);
    await tab.evaluate('navigator.serviceWorker.ready.then(() => {})');
    await squatter.close();
  }
  return seen;
}

/** The page's and Temporal UI's, as people and as programs get them. */
async function linksOf(cli) {
  const { webUrl, uiUrl } = (await cli('up', '--json')).json();
  return [...(await cli('up')).stdout.match(/http:\S+/g), webUrl, uiUrl];
}

test('a service worker that was left while the server was down sees nothing of its next life', async () => {
  const { cli } = await onOwnPorts(embeddedProject());
  await holdTask(cli);
  const before = await linksOf(cli);
  const plain = before.slice(0, 2).map((link) => `http://127.0.0.1:${new URL(link).port}`);
  await cli('down');
  const page = await visit('about:blank');
  const seen = await squat(page.context(), [...before, ...plain]);

  const after = await linksOf(cli);
  expect(after.map((link) => new URL(link).port)).toEqual(before.map((link) => new URL(link).port));
  for (const link of after) {
    await page.goto(link);
    await sees(page, link.includes('#') ? '1 task waits for you' : 'hard');
  }
  expect(seen).toEqual([]);

  // The workers are there: a bookmark passes through one, and leads on with nothing to give away.
  await page.goto(`${plain[0]}/tasks/hard`);
  await sees(page, 'Your decision');
  expect(seen).toContain(`${plain[0]}/tasks/hard null`);
  expect(seen.filter((request) => /ticket|Bearer/.test(request))).toEqual([]);
});

test('a port that someone has at ::1, where browsers look first, is in no link', async () => {
  const { cli } = await onOwnPorts(embeddedProject());
  const portsNow = async () => (await linksOf(cli)).map((link) => new URL(link).port);
  const before = [...new Set(await portsNow())];
  for (const port of before) await expect(listen(port, '::1')).rejects.toThrow('EADDRINUSE');
  await cli('down');
  for (const port of before) await listen(port, '::1');
  expect((await portsNow()).filter((port) => before.includes(port))).toEqual([]);
});
