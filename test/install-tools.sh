#!/bin/sh
# Installs the toolchains of test/slow/real-projects.test.ts from conda-forge, where every user can read them.
set -eu
tools=${LASTWORD_TEST_TOOLS:-/opt/lastword-test-tools}
[ -x "$tools/bin/uv" ] ||
  micromamba create --yes --quiet --prefix "$tools" --channel conda-forge go-nocgo python=3.12 flit-core pytest uv
