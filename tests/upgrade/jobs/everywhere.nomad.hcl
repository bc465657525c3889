job "everywhere" {
  type = "system"

  update {
    max_parallel = 0
  }

  group "group" {
    task "everywhere" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "serve"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
