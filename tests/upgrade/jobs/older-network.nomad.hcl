# It has its ports in a task's resources, as older Nomad jobs do.
job "older-network" {
  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  update {
    max_parallel = 0
  }

  group "group" {
    task "older-network" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "serve"]
      }

      resources {
        cpu    = 10
        memory = 32

        network {
          port "http" {}
          port "admin" { static = 19098 }
        }
      }
    }
  }
}
