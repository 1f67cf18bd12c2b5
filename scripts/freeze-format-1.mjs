// Made workflows/migrations/format-1/frozen.js: the released 0.1 workflow as one file, with format-1.patch applied.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'rolldown';

const RELEASE = '16cdb39';

const dir = mkdtempSync(join(tmpdir(), 'lastword-'));
try {
  execFileSync('tar', ['-x'], { cwd: dir, input: execFileSync('git', ['archive', RELEASE, 'workflows']) });
  execFileSync('git', ['apply'], { cwd: dir, input: readFileSync('scripts/format-1.patch') });
  await build({
    cwd: dir,
    input: 'workflows/review-loop.ts',
    external: ['zod', /^@temporalio\//],
    output: {
      file: join(process.cwd(), 'workflows/migrations/format-1/frozen.js'),
      // It counted the bytes of zod's messages, which differ between releases.
      paths: { zod: 'zod-of-format-1' },
      banner: `// Generated from commit ${RELEASE} by scripts/freeze-format-1.mjs. Never edit it: open tasks replay through it.`,
    },
  });
} finally {
  rmSync(dir, { recursive: true });
}
