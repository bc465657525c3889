job "lifecycle-deadlines" {
  update {
    min_healthy_time  = "100ms"
    healthy_deadline  = "12s"
    progress_deadline = "20s"
  }

  reschedule {
    attempts  = 0
    unlimited = false
  }

  dynamic "group" {
    for_each = {
      required      = { by = "checks", service = "require_healthy", check = "require_healthy" }
      check-ignored = { by = "checks", service = "require_healthy", check = "ignore" }
      all-ignored   = { by = "checks", service = "ignore", check = "" }
      by-states     = { by = "task_states", service = "require_healthy", check = "require_healthy" }
    }
    labels = [group.key]

    content {
      update {
        health_check = group.value.by
      }

      network {
        port "closed" {}
      }

      service {
        name      = "lifecycle-deadlines"
        provider  = "nomad"
        port      = "closed"
        on_update = group.value.service

        check {
          type      = "tcp"
          interval  = "1s"
          timeout   = "1s"
          on_update = group.value.check
        }
      }

      task "main" {
        driver = "raw_exec"

        config {
          command = "/bin/sleep"
          args    = ["600"]
        }
      }
    }
  }
}
