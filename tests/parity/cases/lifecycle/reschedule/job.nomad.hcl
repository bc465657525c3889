job "lifecycle-reschedule" {
  type = "batch"

  reschedule {
    attempts  = 2
    interval  = "1h"
    delay     = "5s"
    unlimited = false
  }

  dynamic "group" {
    for_each = { constant = "5s", exponential = "9s", fibonacci = "1m" }
    labels   = [group.key]

    content {
      reschedule {
        delay_function = group.key
        max_delay      = group.value
      }

      restart {
        attempts = 0
        mode     = "fail"
      }

      task "main" {
        driver = "raw_exec"

        config {
          command = "/bin/false"
        }
      }
    }
  }
}
