# A worker that numbers its tries, does half of its work, and does the rest when the test lets it. Argument: a folder.
number=1
until mkdir "$1/$LASTWORD_TASK.$number" 2>/dev/null; do number=$((number + 1)); done
try="$1/$LASTWORD_TASK.$number"
echo "try $number began" >>work.txt
pwd >"$try/cwd"
until [ -e "$try/go" ]; do sleep 0.1; done
echo "try $number ended" >>work.txt
touch "$try/ended"
