locals {
  script = <<-EOT
    echo start >> $NOMAD_ALLOC_DIR/$NOMAD_TASK_NAME
    exec sleep 600
  EOT
}

job "lifecycle-check-restart" {
  reschedule {
    attempts  = 0
    unlimited = false
  }

  update {
    max_parallel = 0
  }

  group "of-a-task" {
    restart {
      attempts = 1
      delay    = "100ms"
      mode     = "fail"
    }

    network {
      port "closed" {}
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", local.script]
      }

      service {
        name     = "lifecycle-check-restart"
        provider = "nomad"
        port     = "closed"

        check {
          type     = "tcp"
          interval = "1s"
          timeout  = "1s"

          check_restart {
            limit = 2
            grace = "3s"
          }
        }
      }
    }

    task "other" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", local.script]
      }
    }
  }

  dynamic "group" {
    for_each = { of-a-group = ["", ""], names-a-task = ["main", ""], check-names-a-task = ["", "main"] }
    labels   = [group.key]

    content {
      restart {
        attempts = 1
        delay    = "100ms"
        mode     = "fail"
      }

      network {
        port "closed" {}
      }

      service {
        name     = "lifecycle-check-restart"
        provider = "nomad"
        port     = "closed"
        task     = group.value[0]

        check {
          type     = "tcp"
          interval = "1s"
          timeout  = "1s"
          task     = group.value[1]
        }

        check_restart {
          limit = 2
          grace = "3s"
        }
      }

      dynamic "task" {
        for_each = ["main", "other"]
        labels   = [task.value]

        content {
          driver = "raw_exec"

          config {
            command = "/bin/sh"
            args    = ["-c", local.script]
          }
        }
      }
    }
  }
}
