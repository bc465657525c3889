job "finished" {
  type = "batch"

  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  group "group" {
    task "finished" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "note ran; echo result"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
