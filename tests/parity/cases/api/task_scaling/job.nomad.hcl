job "api-task-scaling" {
  type = "batch"

  group "work" {
    scaling {
      enabled = false
      min     = 0
      max     = 2
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      scaling "cpu" {
        max = 500

        policy {
          cooldown = "1m"

          check "peak" {
            strategy "app-sizing-max" {}
          }
        }
      }

      scaling "mem" {
        enabled = false
        min     = 10
        max     = 500
      }
    }
  }
}
