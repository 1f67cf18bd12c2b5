#!/usr/bin/env bash
# Opens a GitHub pull request for each approved task. Needs `gh`, logged in. Copy it beside lastword.yaml, and add:
#
#   notify:
#     - { command: [./open-pr.sh], on: [task.ended] }
set -euo pipefail

notification=$(cat)
field() { node -p "const { state, account } = JSON.parse(require('fs').readFileSync(0, 'utf8')); $1" <<<"$notification"; }

wanted=$(field 'String(state.status === "approved" && state.change.files > 0)')
[ "$wanted" = true ] || exit 0
branch=$(field state.branch)
commit=$(field state.commit)
base=$(field 'state.baseBranch ?? ""')
title=$(field 'state.request.split("\n")[0].slice(0, 100)')

# A notification may come twice.
existing=$(gh pr list --head "$branch" --state all --json number --jq length)
[ "$existing" = 0 ] || exit 0

# The approved commit, wherever the branch has gone since. When `repo` is a URL, the worker has pushed it already.
if git cat-file -e "$commit" 2>/dev/null; then git push --quiet origin "$commit:refs/heads/$branch"; fi

# Indented as code, so that what agents wrote can neither link nor mention.
field 'account.replace(/^/gm, "    ")' | gh pr create --head "$branch" ${base:+--base "$base"} --title="$title" --body-file -
