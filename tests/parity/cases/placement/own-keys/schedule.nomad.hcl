job "placement-own-keys" {
  node_pool = "blue"

  group "group" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      schedule {
        cron {
          start    = "30 9 * * MON-FRI *"
          end      = "0 16"
          timezone = "America/New_York"
        }
      }
    }
  }
}
