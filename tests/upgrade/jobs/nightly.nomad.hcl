job "nightly" {
  type = "batch"

  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  periodic {
    crons            = ["30 2 1 1 * 2099"]
    time_zone        = "Europe/Oslo"
    prohibit_overlap = true
  }

  group "group" {
    task "nightly" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "note ran"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
