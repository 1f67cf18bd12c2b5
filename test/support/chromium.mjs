import { chromium } from 'playwright-core';
import which from 'which';

/** The machine's own Chromium, or the one that `CHROMIUM` names. */
export async function launchChromium() {
  return await chromium.launch({
    executablePath: process.env.CHROMIUM ?? (await which('chromium')),
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
}
