variable "release" {
  default = "1"
}

variable "node" {
  default = "one"
}

job "migrating" {
  constraint {
    attribute = "${node.unique.name}"
    value     = var.node
  }

  update {
    max_parallel = 0
  }

  group "group" {
    ephemeral_disk {
      sticky  = true
      migrate = true
    }

    task "migrating" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "leave_marks; serve"]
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
