job "failing" {
  type = "batch"

  group "main" {
    restart {
      attempts = 1
      delay    = "100ms"
      mode     = "fail"
    }

    reschedule {
      attempts = 0
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/false"
      }
    }
  }
}
