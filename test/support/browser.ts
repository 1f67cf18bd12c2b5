import { join } from 'node:path';
import axe from 'axe-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from './chromium.mjs';

const WIDE = { width: 1440, height: 900 };
export const PHONE = { width: 375, height: 740 };

/** One browser for the file. Returns the function that opens a link as a new visitor. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  return async (link, viewport = WIDE) => {
    const context = await browser.newContext({ viewport, reducedMotion: 'reduce' });
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    onTestFinished(async ({ task }) => {
      if (task.result.state === 'fail')
        console.error(`${page.url()}\n${(await page.locator('body').innerText()).slice(0, 3000)}`);
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(link);
    return page;
  };
}

export const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();
export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
export const goTo = (page, name) => page.getByRole('link', { name }).first().click();

/** Picks a decision, fills in its fields by their labels, and leaves it ready to send. */
export async function choose(page, name, fields = {}) {
  const [radio, more] = [
    page.getByRole('radio', { name: new RegExp(`^${name}`) }),
    page.getByRole('button', { name: new RegExp(`^More:.*${name}`, 'i') }),
  ];
  await radio.or(more).waitFor();
  if (await more.isVisible()) await more.click();
  await radio.check();
  for (const [label, text] of Object.entries(fields)) await page.getByRole('textbox', { name: label }).fill(text);
}

export async function decide(page, name, fields) {
  await choose(page, name, fields);
  await press(page, name);
  await page.locator('.decide-answer').getByText(/^You /).waitFor();
}

/**
 * Has axe judge the screen, wide and light and then narrow and dark, and sees that it does not scroll sideways.
 * With `SCREENSHOTS=folder` it is photographed too, at both widths and in both themes.
 */
export async function inspect(page, name) {
  const before = page.viewportSize();
  const folder = process.env.SCREENSHOTS;
  const looks = [
    [WIDE, 'light'],
    [PHONE, 'dark'],
    ...(folder
      ? [
          [WIDE, 'dark'],
          [PHONE, 'light'],
        ]
      : []),
  ];
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  for (const [index, [viewport, colorScheme]] of looks.entries()) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    if (index < 2) {
      const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
      const found = violations.map(
        ({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`,
      );
      expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
      expect
        .soft(await page.evaluate('document.documentElement.scrollWidth'), name)
        .toBeLessThanOrEqual(viewport.width);
    }
    if (folder && !name.endsWith('-view')) await page.evaluate('scrollTo(0, 0)');
    if (folder)
      await page.screenshot({
        path: join(folder, `${name}-${viewport.width}-${colorScheme}.png`),
        fullPage: !name.endsWith('-view'),
      });
  }
  await page.setViewportSize(before);
  await page.emulateMedia({ colorScheme: 'light' });
}
