import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

const [SOURCE, OUT] = ['web/page', 'dist/web/page'];

function writeHashed(name, extension, content) {
  const hash = createHash('sha256').update(content).digest('hex').slice(0, 8);
  writeFileSync(`${OUT}/${name}-${hash}.${extension}`, content);
}

/** The licences of the libraries that are bundled, which ship with their code. */
function licencesOf(chunks) {
  const modules = chunks.flatMap((chunk) => chunk.moduleIds ?? []);
  const folders = new Set(modules.flatMap((id) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []));
  const texts = [...folders].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
  });
  return texts.join('\n\n');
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
