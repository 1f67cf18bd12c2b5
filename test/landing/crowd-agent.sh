# A scripted agent for many tasks on one base. What it does follows from the task's id. Argument: the ledger.
cat >/dev/null
id=$LASTWORD_TASK
echo "$id $LASTWORD_ROLE $LASTWORD_PHASE" >>"$1"
[ "$LASTWORD_ROLE" = reviewer ] && echo '{"verdict": "approved", "summary": "Good."}' && exit

case $id in
alone-*) echo "$id" >"$id.txt" ;;
# Pairs add a line at the same place, and a merge keeps both.
pair-*)
  list="list-$((${id#pair-} / 2)).txt"
  touch "$list"
  { grep '^pair-' "$list"; echo "$id"; } | sort -u >new && mv new "$list"
  ;;
# Each takes the next free number. Two that take the same one pass alone, and fail together.
number-*)
  mkdir -p numbers && rm -f "numbers/$id"
  last=$(cat numbers/* 2>/dev/null | sort -n | tail -1)
  echo $((${last:-0} + 1)) >"numbers/$id"
  ;;
esac
echo "{\"summary\": \"Done.\", \"title\": \"Add $id\"}"
