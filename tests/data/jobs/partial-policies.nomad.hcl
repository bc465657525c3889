# Policies set on a group alone take the rest from the defaults.
job "partial" {
  group "canary" {
    update {
      canary = 2
    }
    migrate {
      min_healthy_time = "1s"
    }
    reschedule {
      attempts = 3
    }
    task "t" {
      restart {
        mode = "delay"
      }
    }
  }
  group "no-deployments" {
    update {
      max_parallel = 0
    }
  }
  group "defaults" {}
}
