job "tasks-environment" {
  type = "batch"

  group "group" {
    network {
      port "http" {}
    }

    task "main" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", "env -0 > local/env"]
      }
    }
  }
}
