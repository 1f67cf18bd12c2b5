# A scripted agent, whose answer depends only on the task's id, the round and the prompt.
# Arguments: the folder for its marks, and its name.
marks=$1
story=${LASTWORD_TASK%-*}
serial=${LASTWORD_TASK#*-}
work=work/$LASTWORD_TASK.txt
prompt=$(cat)
comments=$(printf %s "$prompt" | grep -o 'Remember [a-z]*' | sort -u | grep -c .)
step="$LASTWORD_TASK/$2/$LASTWORD_ROLE/$LASTWORD_PHASE$LASTWORD_ROUND/$(grep -sc . "$work")-lines/$comments-comments"
# Each try signs the ledger and its reply, so the task's events tell which try was recorded.
nonce=$(od -An -N6 -tx1 /dev/urandom | tr -d ' ')
try="$step#$nonce"
printf %s "$prompt" >"$marks/$nonce.prompt"
echo "$try" >>"$marks/ledger"
tail -f "$marks/ledger" >/dev/null 2>&1 &

# These runs last until the person has commented, so that the comment meets them every time.
case $story/$comments in
commented/[01]) until [ -e "$marks/$LASTWORD_TASK.$((comments + 1))" ]; do sleep 0.2; done ;;
esac

# A rival writes where a "conflict" does, and a merge keeps both.
add_note() {
  mkdir -p notes
  { grep -s '^by ' "notes/by-$serial"; echo "by $story"; } | sort -u >new && mv new "notes/by-$serial"
}
# It also takes the seat of a "clash". The two pass the check alone, and fail it together.
take_seat() { mkdir -p seats && echo "$1-$serial" >"seats/$LASTWORD_TASK"; }

case $LASTWORD_ROLE in
architect)
  echo "{\"spec\": \"A better spec.\", \"rootCause\": \"$try\"}"
  ;;
worker)
  # Whatever a killed try wrote would show in the final files.
  mkdir -p work
  echo "began $LASTWORD_PHASE $LASTWORD_ROUND" >>"$work"
  sleep 0.3
  echo "ended $LASTWORD_PHASE $LASTWORD_ROUND" >>"$work"
  case $story/$LASTWORD_PHASE in
  rival/*) add_note && take_seat window ;;
  conflict/*) add_note ;;
  clash/initial) take_seat window ;;
  clash/*) take_seat aisle ;;
  esac
  case $story/$comments in
  blocked/0) echo "{\"summary\": \"$try\", \"blocked\": \"I need the key.\"}" ;;
  *) echo "{\"summary\": \"$try\"}" ;;
  esac
  ;;
reviewer)
  sleep 0.2
  case $story/$LASTWORD_PHASE$LASTWORD_ROUND in
  fixed/standard2 | sentback/standard0) ;;
  fixed/* | sentback/* | alone/* | ladder/* | closed/* | draft/*)
    finding="{\"severity\": \"blocker\", \"message\": \"Not yet.\", \"file\": \"$work\", \"line\": 1}"
    echo "{\"verdict\": \"needs_work\", \"summary\": \"$try\", \"findings\": [$finding]}"
    exit
    ;;
  esac
  echo "{\"verdict\": \"approved\", \"summary\": \"$try\"}"
  ;;
esac
