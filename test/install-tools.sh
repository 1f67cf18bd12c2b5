#!/bin/sh
# Installs what the slow tests run from conda-forge, where every user can read it: toolchains, Gitea, Caddy and mise.
set -eu
tools=${LASTWORD_TEST_TOOLS:-/opt/lastword-test-tools}
install() { micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"; }
[ -x "$tools/bin/uv" ] || install "$tools" go-nocgo python=3.12 flit-core pytest uv
# Apart from the rest, since it brings a git of its own.
[ -x "$tools/gitea/bin/gitea" ] || install "$tools/gitea" gitea=1.25
[ -x "$tools/caddy/bin/caddy" ] || install "$tools/caddy" caddy=2.11
[ -x "$tools/mise/bin/mise" ] || install "$tools/mise" mise
