# Every role of every task. Only the recording sets BEFORE_UPGRADE, so no sandbox has to pass it on.
prompt=$(cat)
linger() { echo 'Taking my time.'; sleep 600; }
reply() { echo "$1"; exit; }

if [ -n "$BEFORE_UPGRADE" ]; then
  case "$LASTWORD_TASK $LASTWORD_ROLE $LASTWORD_ROUND $1" in
    'held-agent-failed worker 1 ') exit 1 ;;
    'rate-limited worker 1 ') exit 75 ;;
    'inside-worker worker 1 ' | 'killed worker 1 ') echo 'Half done.' > draft.txt; linger ;;
    'inside-review reviewer 1 second') linger ;;
  esac
fi

case "$LASTWORD_ROLE $LASTWORD_PHASE" in
  'architect learn') reply '{"spec":"- Keep dates in the time zone of the shop."}' ;;
  architect*) reply '{"spec":"Filter by whole days.","rootCause":"The request was vague."}' ;;
  worker*)
    case "$LASTWORD_TASK $LASTWORD_ROUND $prompt" in
      'held-dispute '[1-9]*) reply '{"summary":"No.","disputes":[{"id":"F1","reason":"It is."}]}' ;;
      held-blocked*'Use the column placed_at.'*) ;;
      'held-blocked 1'*) reply '{"summary":"Stuck.","blocked":"Which column has the date?"}' ;;
    esac
    # One line a run, so the branch shows a run that was lost or repeated.
    echo "$LASTWORD_PHASE $LASTWORD_ROUND" >> work.txt
    reply '{"summary":"Added a line."}' ;;
esac

wanted=$(printf '%s\n' "$prompt" | sed -n 's/.*a date filter of \([0-9]*\) lines.*/\1/p' | head -n 1)
who=${1:-critic}
note='{"severity":"note","message":"A name could be clearer, says '$who'."}'
if [ $(wc -l < work.txt) -ge "$wanted" ]; then
  reply '{"verdict":"approved","summary":"Complete.","findings":['"$note"']}'
fi
blocker='{"severity":"blocker","message":"Not complete, says '$who'.","file":"work.txt","line":1}'
reply '{"verdict":"needs_work","summary":"Too short.","findings":['"$blocker,$note"']}'
