import { readdirSync, readFileSync } from 'node:fs';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { getMimeType } from 'hono/utils/mime';
import { refuse } from './errors.js';
import type { Site } from './site.js';

export const PAGE_DIR = new URL('page/', import.meta.url);

/** The built page. It holds no data, so it needs no sign-in. It is read once, so an upgrade cannot leave half of it. */
export function pageRoutes(site: Site): Hono {
  const files = new Map(readdirSync(PAGE_DIR).map((name) => [name, readFileSync(new URL(name, PAGE_DIR))]));
  const named = (start: string): string => `assets/${[...files.keys()].find((name) => name.startsWith(start))}`;
  return new Hono()
    .get('/assets/:name', (c) => {
      const name = c.req.param('name');
      return c.body(files.get(name) ?? refuse(404, 'There is no such file.'), 200, {
        'content-type': getMimeType(name) ?? 'text/plain',
        // Each name has its content's hash.
        'cache-control': 'public, max-age=31536000, immutable',
      });
    })
    .get('*', (c) =>
      c.html(html`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
    <meta name="color-scheme" content="light dark">
    <title>lastword</title>
    <base href="${site.basePath}/">
    <link rel="icon" href="${named('icon-')}">
    <link rel="stylesheet" href="${named('style-')}">
    <script type="module" src="${named('main-')}"></script>
  </head>
  <body><noscript>This page needs JavaScript.</noscript></body>
</html>`),
    );
}
