#!/bin/sh
# For root: runs vitest with these arguments as the user `nobody`, on a copy of the built package.
set -eu
cd "$(dirname "$0")/.."
# Not in a temporary folder, which the sandbox hides whole: the tests plant files in plain sight.
copy=$(mktemp -d /opt/lastword-test.XXXXXX)
trap 'rm -rf "$copy"' EXIT
mkdir "$copy/home" "$copy/package"
tar -c --exclude test/agents activities dist node_modules test package.json tsconfig.json vitest.config.ts |
  tar -x -C "$copy/package"
cp "$(node -e 'import("./dist/host/temporal-cli.js").then((cli) => cli.ensureTemporalCli(console.error)).then(console.log)')" \
  "$copy/temporal"
chown -R 65534:65534 "$copy"
cd "$copy/package"
HOME="$copy/home" TEMPORAL_CLI_PATH="$copy/temporal" \
  setpriv --reuid=65534 --regid=65534 --clear-groups node_modules/.bin/vitest run "$@"
