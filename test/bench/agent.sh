# An instant agent for every role. The task's id says how it behaves.
case $LASTWORD_ROLE:$LASTWORD_TASK in
  architect:*) echo '{"spec":"A better spec.","rootCause":"The old one was vague."}' ;;
  worker:stuck-*) echo done > work.txt ;;
  worker:apart-*) echo more >> "$LASTWORD_TASK.txt" ;;
  worker:untidy-*) echo 'done ' > work.txt ;;
  worker:overtaken-*)
    echo done > work.txt
    echo "$LASTWORD_TASK" > "$REPO/other.txt"
    git -C "$REPO" add other.txt && git -C "$REPO" commit --quiet --message='Other work' ;;
  worker:failing-*) echo "$LASTWORD_ROUND" > broken.txt ;;
  worker:*)
    case $LASTWORD_TASK:$LASTWORD_ROUND in
      timed-*:0) : > "$REPO/../$LASTWORD_TASK.started" ;;
      merged-*:2) git -C "$REPO" merge --quiet "lastword/$LASTWORD_TASK" ;;
    esac
    echo "$LASTWORD_TASK $LASTWORD_ROUND" > work.txt ;;
  *-until-"$LASTWORD_ROUND"-*) echo '{"verdict":"approved","summary":"Good."}' ;;
  *) echo '{"verdict":"needs_work","summary":"Not yet.","findings":[{"severity":"blocker","message":"Problem '"$LASTWORD_ROUND"'."}]}' ;;
esac
