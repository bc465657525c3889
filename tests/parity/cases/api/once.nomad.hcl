variable "command" {
  default = "/bin/true"
}

job "once" {
  type = "batch"

  group "work" {
    restart {
      attempts = 0
    }

    reschedule {
      attempts = 0
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = var.command
      }
    }
  }
}
