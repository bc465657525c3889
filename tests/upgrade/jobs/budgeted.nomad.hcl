# Its budget has no slack and its disk must move, so it holds up a drain.
job "budgeted" {
  affinity {
    attribute = "${node.unique.name}"
    value     = "two"
  }

  update {
    max_parallel = 0
  }

  group "group" {
    disruption_budget {
      min_available = 1
    }

    migrate {
      min_healthy_time = "100ms"
    }

    ephemeral_disk {
      sticky  = true
      migrate = true
    }

    task "budgeted" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "leave_marks; serve"]
      }

      env {
        RELEASE = "1"
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
