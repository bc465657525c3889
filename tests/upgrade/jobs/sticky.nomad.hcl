variable "release" {
  default = "1"
}

job "sticky" {
  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  update {
    max_parallel = 0
  }

  group "group" {
    ephemeral_disk {
      sticky = true
    }

    task "sticky" {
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
