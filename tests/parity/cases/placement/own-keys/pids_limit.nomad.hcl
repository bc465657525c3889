job "placement-own-keys" {
  type      = "batch"
  node_pool = "blue"

  reschedule {
    attempts = 0
  }

  group "raw_exec" {
    restart {
      attempts = 0
      mode     = "fail"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command    = "/bin/true"
        pids_limit = 10
      }
    }
  }

  group "exec" {
    restart {
      attempts = 0
      mode     = "fail"
    }

    task "main" {
      driver = "exec"

      config {
        command    = "/bin/true"
        pids_limit = 10
      }
    }
  }
}
