locals {
  read = "{{ with nomadVar \"nomad/jobs/templates-changes\" }}"
  note = ">> $NOMAD_TASK_DIR/value.journal"

  groups = {
    restart   = { mode = "restart" }
    signal    = { mode = "signal", signal = "SIGUSR1" }
    noop      = { mode = "noop" }
    once      = { mode = "restart", once = true }
    unchanged = { mode = "restart", item = "steady" }
    script    = { mode = "script", script = "echo $1 > local/argument; echo script $(cat local/value) ${local.note}" }
    forgiven  = { mode = "script", script = "echo script ${local.note}; exit 3" }
    fatal     = { mode = "script", script = "exit 3", is_fatal = true }
    slow      = { mode = "script", script = "exec sleep 600", is_fatal = true, timeout = "100ms" }
  }
}

job "templates-changes" {
  type = "batch"

  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      restart {
        attempts = 0
        mode     = "fail"
      }

      reschedule {
        attempts  = 0
        unlimited = false
      }

      task "main" {
        driver = "raw_exec"

        # Nomad refuses an env file with a signal, and loads one with `once` only at times.
        template {
          destination   = "local/value"
          data          = "${local.read}VALUE={{ .${try(group.value.item, "value")} }}{{ end }}"
          env           = !contains(["signal", "once"], group.key)
          change_mode   = group.value.mode
          change_signal = try(group.value.signal, "")
          once          = try(group.value.once, false)
          splay         = "1ms"

          wait {
            min = "10ms"
            max = "20ms"
          }

          dynamic "change_script" {
            for_each = try([group.value.script], [])

            content {
              command       = "/bin/sh"
              args          = ["-c", change_script.value, "sh", "${NOMAD_GROUP_NAME}"]
              timeout       = try(group.value.timeout, "1m")
              fail_on_error = try(group.value.is_fatal, false)
            }
          }
        }

        # This one shows that a change has arrived where it should do nothing else.
        template {
          destination = "local/witness"
          data        = "${local.read}{{ .value }} {{ .round }}{{ end }}"
          change_mode = "noop"
          splay       = "1ms"

          wait {
            min = "10ms"
            max = "20ms"
          }
        }

        config {
          command = "/bin/sh"
          args = ["-c", <<-EOT
            trap 'echo signal $(cat local/value) >> local/value.journal' USR1
            trap 'kill $!; exit' INT TERM
            sleep 600 &
            echo start $VALUE >> local/value.journal
            while kill -0 $!; do wait; done
          EOT
          ]
        }
      }
    }
  }
}
