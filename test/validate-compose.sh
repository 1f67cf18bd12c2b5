#!/usr/bin/env bash
# Has docker-compose, from conda-forge, validate the compose file. That needs no Docker engine, and starts nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=node_modules/.cache/docker-compose
[ -x "$prefix/bin/docker-compose" ] ||
  micromamba create --yes --quiet --prefix "$PWD/$prefix" --override-channels --channel conda-forge docker-compose
export POSTGRES_PASSWORD='a "b" \c #d: @e/%f+ é'
"$prefix/bin/docker-compose" --file docker-compose.temporal.yml config --format json | node test/services/check-compose.mjs
