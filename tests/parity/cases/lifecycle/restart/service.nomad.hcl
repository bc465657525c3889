job "lifecycle-restart-service" {
  type = "service"

  group "group" {
    restart {
      attempts = 1
      delay    = "100ms"
    }

    reschedule {
      attempts  = 0
      unlimited = false
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", "echo start >> ../alloc/journal"]
      }
    }
  }
}
