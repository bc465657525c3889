variable "release" {
  default = "1"
}

variable "auto_promote" {
  default = false
}

variable "canary" {
  default = 0
}

job "lifecycle-update" {
  update {
    max_parallel      = 1
    health_check      = "task_states"
    min_healthy_time  = "1s"
    healthy_deadline  = var.release == "broken" ? "5s" : "1m"
    progress_deadline = var.release == "broken" ? "6s" : "2m"
    auto_revert       = true
  }

  group "group" {
    count = 2

    update {
      canary       = var.canary
      auto_promote = var.auto_promote
    }

    restart {
      attempts = 0
      mode     = "fail"
    }

    service {
      name        = "lifecycle-update"
      provider    = "nomad"
      tags        = ["live"]
      canary_tags = ["canary"]
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", "[ ${var.release} != broken ] && exec sleep 600"]
      }
    }
  }
}
