# An exec task cannot see the journal.
job "isolated" {
  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  update {
    max_parallel = 0
  }

  group "group" {
    task "isolated" {
      driver = "exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "echo inside; exec sleep 600"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
