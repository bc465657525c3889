variable "release" {
  default = "1"
}

variable "count" {
  default = 1
}

variable "canary" {
  default = 0
}

variable "health" {
  default = "task_states"
}

job "sleeper" {
  meta {
    owner = "ops"
  }

  update {
    canary           = var.canary
    health_check     = var.health
    max_parallel     = 4
    min_healthy_time = "10ms"
  }

  group "web" {
    count = var.count

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", "echo out; echo err >&2; echo 0123456789 >local/file; exec sleep 900"]
      }

      env {
        RELEASE = var.release
      }

      resources {
        cpu    = 20
        memory = 32
      }
    }
  }
}
