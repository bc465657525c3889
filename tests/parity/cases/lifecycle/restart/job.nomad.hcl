locals {
  prelude = <<-EOT
    echo start >> $NOMAD_ALLOC_DIR/journal
    starts=$(wc -l < $NOMAD_ALLOC_DIR/journal)
  EOT

  groups = {
    gives-up         = { script = "exit 3" }
    recovers         = { script = "[ $starts = 2 ]" }
    killed           = { script = "kill -KILL $$" }
    task-overrides   = { script = "exit 3", of_task = [1] }
    delays           = { script = "[ $starts = 4 ]", mode = "delay", interval = "5s" }
    cannot-start     = { script = "", command = "/no/such/program" }
    keeps-template   = { script = "cat local/file >> ../alloc/journal; echo spoilt > local/file; exit 3" }
    renders-template = { script = "cat local/file >> ../alloc/journal; echo spoilt > local/file; exit 3", render = true }
  }
}

job "lifecycle-restart" {
  type = "batch"

  reschedule {
    attempts = 0
  }

  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      restart {
        attempts         = 2
        delay            = "500ms"
        interval         = try(group.value.interval, "1h")
        mode             = try(group.value.mode, "fail")
        render_templates = try(group.value.render, false)
      }

      task "main" {
        driver = "raw_exec"

        config {
          command = try(group.value.command, "/bin/sh")
          args    = ["-c", "${local.prelude}${group.value.script}"]
        }

        dynamic "restart" {
          for_each = try(group.value.of_task, [])

          content {
            attempts = restart.value
          }
        }

        template {
          destination = "local/file"
          data        = "rendered\n"
        }
      }
    }
  }
}
