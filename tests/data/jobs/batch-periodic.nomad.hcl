job "nightly" {
  type = "batch"
  periodic {
    crons            = ["0 3 * * *", "@weekly"]
    prohibit_overlap = true
    time_zone        = "Europe/Oslo"
    enabled          = false
  }
  group "defaults" {
    task "t" {}
  }
  group "partial" {
    reschedule {
      attempts = 4
    }
    restart {
      delay = "1m"
    }
    migrate {
      max_parallel = 2
    }
    update {
      canary = 1
    }
  }
}
