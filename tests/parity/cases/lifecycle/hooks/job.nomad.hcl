locals {
  # Tasks that may run at once await each other's notes, so that only the orchestrator's order shows.
  prelude = <<-EOT
    note() { echo "$NOMAD_TASK_NAME $1" >> $NOMAD_ALLOC_DIR/journal; }
    await() { until grep -qs "$1" $NOMAD_ALLOC_DIR/journal; do sleep 0.1; done; }
    idle() { trap 'note signalled; exit 0' INT; note start; while :; do sleep 0.1; done; }
  EOT

  groups = {
    every-hook = {
      proxy = { hook = "prestart", sidecar = true, script = "idle" }
      init  = { hook = "prestart", script = "await 'proxy start'; sleep 1; note end" }
      main  = { script = "note start; await 'after end'; note end" }
      after = { hook = "poststart", script = "await 'main start'; note end" }
    }
    poststop = {
      main  = { script = "sleep 1; note end" }
      clean = { hook = "poststop", script = "note end" }
    }
    poststop-after-sidecar = {
      proxy = { hook = "poststart", sidecar = true, script = "idle" }
      main  = { script = "await 'proxy start'; note end" }
      clean = { hook = "poststop", script = "await 'proxy signalled'; note end" }
    }
    prestart-fails = {
      init  = { hook = "prestart", script = "note end; exit 3" }
      main  = { script = "note start" }
      clean = { hook = "poststop", script = "note end" }
    }
    main-fails = {
      other = { script = "idle" }
      main  = { script = "await 'other start'; note end; exit 3" }
      clean = { hook = "poststop", script = "note end" }
    }
    poststart-fails = {
      main  = { script = "idle" }
      after = { hook = "poststart", script = "await 'main start'; note end; exit 3" }
    }
    poststop-fails = {
      main  = { script = "note end" }
      clean = { hook = "poststop", script = "note end; exit 3" }
    }
    sidecar-ends = {
      proxy = { hook = "poststart", sidecar = true, script = "await 'main start'; note end" }
      main  = { script = "idle" }
    }
    leader-ends = {
      other = { script = "idle" }
      main  = { leader = true, script = "await 'other start'; note end" }
    }
    no-leader = {
      other = { script = "await 'main end'; sleep 1; note end" }
      main  = { script = "note end" }
    }
  }
}

job "lifecycle-hooks" {
  type = "batch"

  reschedule {
    attempts = 0
  }

  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      restart {
        attempts = 0
        mode     = "fail"
      }

      dynamic "task" {
        for_each = group.value
        labels   = [task.key]

        content {
          driver = "raw_exec"
          leader = try(task.value.leader, false)

          config {
            command = "/bin/sh"
            args    = ["-c", "${local.prelude}${task.value.script}"]
          }

          dynamic "lifecycle" {
            for_each = can(task.value.hook) ? [task.value] : []

            content {
              hook    = lifecycle.value.hook
              sidecar = try(lifecycle.value.sidecar, false)
            }
          }
        }
      }
    }
  }
}
