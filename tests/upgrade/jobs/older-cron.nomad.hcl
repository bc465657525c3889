# It has Nomad's older spelling of crons.
job "older-cron" {
  type = "batch"

  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  periodic {
    cron = "0 0 1 1 * 2099"
  }

  group "group" {
    task "older-cron" {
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
