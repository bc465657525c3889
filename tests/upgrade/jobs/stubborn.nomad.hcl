# Its task outlives its signal, so it is killed at the end of its grace.
variable "node" {
  default = "one"
}

job "stubborn" {
  constraint {
    attribute = "${node.unique.name}"
    value     = var.node
  }

  update {
    max_parallel = 0
  }

  group "group" {
    task "stubborn" {
      driver       = "raw_exec"
      kill_signal  = "SIGUSR1"
      kill_timeout = "2s"

      config {
        command = "/bin/bash"
        args    = ["-c", "echo before; trap 'note USR1; echo after; echo warning >&2' USR1; note start; idle"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
