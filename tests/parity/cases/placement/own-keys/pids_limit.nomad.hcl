job "placement-own-keys" {
  type      = "batch"
  node_pool = "blue"

  reschedule {
    attempts = 0
  }

  dynamic "group" {
    for_each = ["raw_exec", "exec"]
    labels   = [group.value]

    content {
      restart {
        attempts = 0
        mode     = "fail"
      }

      task "main" {
        driver = group.value

        config {
          command    = "/bin/true"
          pids_limit = 10
        }
      }
    }
  }
}
