# A scripted agent, whose answer depends only on the task's id, the round and the prompt. Arguments: the ledger, its name.
ledger=$1
prompt=$(cat)
step="$LASTWORD_TASK/$2/$LASTWORD_ROLE/$LASTWORD_PHASE$LASTWORD_ROUND/$(git rev-parse HEAD)"
# Each try signs the ledger and its reply, so the task's events tell which try was recorded.
try="$step#$(od -An -N4 -tu4 /dev/urandom | tr -d ' ')"
echo "$try" >>"$ledger"
tail -f "$ledger" >/dev/null 2>&1 &

case $LASTWORD_ROLE in
architect)
  echo "{\"spec\": \"A better spec.\", \"rootCause\": \"$try\"}"
  ;;
worker)
  # Whatever a killed try wrote would show in the final files.
  echo "began $LASTWORD_PHASE $LASTWORD_ROUND" >>work.txt
  sleep 0.3
  echo "ended $LASTWORD_PHASE $LASTWORD_ROUND" >>work.txt
  case $LASTWORD_TASK/$prompt in
  blocked-*"Here is the key"*) echo "{\"summary\": \"$try\"}" ;;
  blocked-*) echo "{\"summary\": \"$try\", \"blocked\": \"I need the key.\"}" ;;
  *) echo "{\"summary\": \"$try\"}" ;;
  esac
  ;;
reviewer)
  sleep 0.2
  case $LASTWORD_TASK/$LASTWORD_PHASE$LASTWORD_ROUND in
  fixed-*/standard2 | sentback-*/standard0 | passes-* | checks-* | blocked-* | signoff-*)
    echo "{\"verdict\": \"approved\", \"summary\": \"$try\"}"
    ;;
  *)
    echo "{\"verdict\": \"needs_work\", \"summary\": \"$try\", \"findings\": [{\"severity\": \"blocker\", \"message\": \"Not yet.\"}]}"
    ;;
  esac
  ;;
esac
