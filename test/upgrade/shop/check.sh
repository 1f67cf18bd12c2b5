if [ -n "$BEFORE_UPGRADE" ] && [ "$LASTWORD_TASK $LASTWORD_ROUND" = "inside-check 1" ]; then
  echo 'Taking my time.'
  sleep 600
fi
! grep -q broken work.txt
