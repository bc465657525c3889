job "working" {
  type = "batch"

  constraint {
    attribute = "${node.unique.name}"
    value     = "two"
  }

  group "group" {
    reschedule {
      attempts = 0
    }

    restart {
      attempts = 0
    }

    task "working" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "note start; gate finish; exit 7"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
