import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';
import { licencesOf } from './licences.mjs';

const [SOURCE, OUT] = ['web/page', 'dist/web/page'];

function writeHashed(name, extension, content) {
  const hash = createHash('sha256').update(content).digest('hex').slice(0, 8);
  writeFileSync(`${OUT}/${name}-${hash}.${extension}`, content);
}

/** The page, as files whose names hold their hash. Its types are checked by `npm run typecheck`. */
export async function buildPage() {
  const { output } = await build({
    input: `${SOURCE}/main.tsx`,
    platform: 'browser',
    tsconfig: `${SOURCE}/tsconfig.json`,
    // The page takes a few words and limits from modules whose neighbours load zod.
    treeshake: { moduleSideEffects: (id) => /node_modules\/(preact|wouter)/.test(id) },
    output: { dir: OUT, minify: true, entryFileNames: 'main-[hash].js', chunkFileNames: 'part-[name]-[hash].js' },
  });
  const styles = readdirSync(`${SOURCE}/styles`).sort();
  writeHashed('style', 'css', styles.map((name) => readFileSync(`${SOURCE}/styles/${name}`, 'utf8')).join('\n'));
  writeHashed('icon', 'svg', readFileSync(`${SOURCE}/icon.svg`));
  writeFileSync(`${OUT}/licences.txt`, licencesOf(output));
}
