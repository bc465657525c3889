job "scaling" {
  group "full" {
    count = 3
    scaling {
      enabled = false
      type    = "horizontal"
      min     = 1
      max     = 9
      policy {
        cooldown = "1m"
        labels   = { team = "a" }
        check "load" {
          query = "avg(load{job=\"${NOMAD_JOB_ID}\"})"
          strategy "target-value" {
            target = 0.7
          }
        }
        check "queue" {
          strategy "pass-through" {}
        }
      }
    }
    task "t" {
      scaling "cpu" {
        min = 50
        max = 900
        policy {
          cooldown = "5m"
        }
      }
      scaling "mem" {
        enabled = false
      }
    }
  }
  group "min-from-count" {
    count = 4
    scaling {
      max = 8
    }
  }
  group "count-from-min" {
    scaling {
      min = 2
      max = 8
    }
  }
  group "neither" {
    scaling {
      max = 8
    }
  }
}
