# It has Nomad's older spellings of the disconnect block.
job "older-disconnect" {
  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  update {
    max_parallel = 0
  }

  group "lost-after" {
    max_client_disconnect = "1h"

    task "lost-after" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "serve"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }

  group "stop-after" {
    stop_after_client_disconnect = "2h"

    task "stop-after" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "serve"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }

  group "irreplaceable" {
    prevent_reschedule_on_lost = true

    task "irreplaceable" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "serve"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
