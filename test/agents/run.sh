#!/usr/bin/env bash
# Runs the real Claude Code and Codex against a scripted model. They get no network but loopback, and none of your
# keys, settings or variables. Needs Linux with user namespaces, and bubblewrap, socat and iproute2.
# Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/../.."
suite=$PWD/test/agents

for program in unshare ip bwrap socat; do
  command -v "$program" >/dev/null || { echo "The agent suite needs $program." >&2; exit 1; }
done

node scripts/setup.mjs
if [[ ! $suite/node_modules/.package-lock.json -nt $suite/package-lock.json ]]; then
  npm ci --prefix "$suite" --ignore-scripts
fi
node "$suite/node_modules/@anthropic-ai/claude-code/install.cjs"
temporal=$(node --input-type=module -e "
  import { ensureTemporalCli } from './dist/host/temporal-cli.js';
  console.log(await ensureTemporalCli(console.error));")

# Not in /tmp, which Codex's sandbox leaves writable.
scratch=$(mktemp -d /var/tmp/lastword.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch"/{home,tmp,bin}
ln -s "$(node -p process.execPath)" "$suite"/node_modules/.bin/{claude,codex} "$scratch/bin"

# Root brings loopback up. The suite then runs as an ordinary user, as the programs treat root differently.
unshare --map-root-user --net sh -c 'ip link set lo up && exec unshare --map-user=1000 --map-group=1000 "$@"' - \
  env -i NO_COLOR=1 HOME="$scratch/home" TMPDIR="$scratch/tmp" PATH="$scratch/bin:/usr/bin:/bin" TEMPORAL_CLI_PATH="$temporal" \
  node node_modules/vitest/vitest.mjs run --config test/agents/vitest.config.ts "$@"
