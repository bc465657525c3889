"""What a template given to -t can do."""

from ...api import jobs
from ..shell import Shell

ID = "cli-templates"
OF_A_JOB = [
    '{{""}}', r'{{"line\n"}}', "{{", "{{.None}}", "{{.Meta.none}}", "{{.Meta}}", "{{.Periodic}}",
    '{{index .Meta "owner"}}', "{{.Update.Stagger}}",
    "{{range .TaskGroups}}{{.Name}} {{.Count}} {{.Update.MinHealthyTime}}{{end}}",
    "{{range .TaskGroups}}{{range .Tasks}}{{.KillTimeout}} {{.Config.command}}{{end}}{{end}}",
    "{{.Name | sprig_upper}}", "{{sprig_toJson .Meta}}", "{{.Name | upper}}"]
OF_AN_ALLOCATION = [
    '{{if eq .ClientStatus "running"}}yes{{end}}', '{{printf "%-8s|%d" .TaskGroup 7}}',
    '{{printf "%d" .TaskStates.main.Restarts}}', "{{gt .CreateTime 0}}",
    "{{range $name, $state := .TaskStates}}{{$name}}={{$state.State}}{{end}}",
    "{{.TaskStates.main.FinishedAt}}", "{{gt .TaskStates.main.StartedAt.Unix 0}}",
    "{{.AllocatedResources.Tasks.main.Memory.MemoryMB}}", "{{.NextAllocation}}",
    "{{slice .ID 0 8}}", "{{len (print .CreateTime)}}"]


def run(case):
    shell, alloc = Shell(case), jobs.deploy(case, "sleeper", ID)
    shell.text(*(f"job inspect -t '{template}' {ID}" for template in OF_A_JOB))
    shell.text(*(f"alloc status -t '{template}' {alloc['ID']}" for template in OF_AN_ALLOCATION))
    shell.text(f"job inspect -json -t x {ID}")
    case.api.stop(ID)
