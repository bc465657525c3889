# Leaves what the task sees in alloc/tmp/probe.TASK, and then waits to be released or stopped.
# It also serves as an argument, where a dollar sign before a brace would be interpolated.
trap 'kill $!; exit 0' INT TERM
report=$NOMAD_ALLOC_DIR/tmp/probe.$NOMAD_TASK_NAME
mkdir "$report"
cat /proc/$$/environ >"$report/environment"
cat /proc/self/mounts >"$report/mounts"
cat /proc/$$/status >"$report/status"
cat /proc/$$/oom_score_adj >"$report/oom score"
for argument; do printf '%s\0' "$argument"; done >"$report/arguments"
hostname >"$report/hostname"
pwd >"$report/folder"
mkfifo "$report/release"
cat "$report/release" &
wait
