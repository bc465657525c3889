variable "release" {
  default = "1"
}

job "canary" {
  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  update {
    canary           = 1
    min_healthy_time = "100ms"
  }

  group "group" {
    count = 2

    task "canary" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "serve"]
      }

      env {
        RELEASE = var.release
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
