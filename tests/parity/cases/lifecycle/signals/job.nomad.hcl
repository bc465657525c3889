locals {
  # Notes each signal, and ends on any but SIGUSR2 unless it is stubborn.
  script = <<-EOT
    note() { echo "$1" >> $NOMAD_ALLOC_DIR/journal; }
    for name in INT TERM QUIT HUP; do trap "note $name; \$STUBBORN || exit 7" $name; done
    trap "note USR2" USR2
    note start
    while :; do sleep 0.1 & wait; done
  EOT

  groups = {
    default     = {}
    kill_signal = { signal = "SIGHUP" }
    stubborn    = { stubborn = true }
    task-delay  = { task_delay = "2s" }
    group-delay = { group_delay = "2s" }
    both-delays = { task_delay = "1s", group_delay = "1s" }
  }
}

job "lifecycle-signals" {
  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      shutdown_delay = try(group.value.group_delay, "0s")

      service {
        name     = "lifecycle-signals"
        provider = "nomad"
      }

      task "main" {
        driver         = "raw_exec"
        kill_signal    = try(group.value.signal, "")
        kill_timeout   = "2s"
        shutdown_delay = try(group.value.task_delay, "0s")

        env {
          STUBBORN = "${try(group.value.stubborn, false)}"
        }

        config {
          command = "/bin/bash"
          args    = ["-c", local.script]
        }
      }
    }
  }
}
