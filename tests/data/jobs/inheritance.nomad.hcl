# update, migrate and reschedule merge from job to group field by field, as restart does from group to task.
job "inheritance" {
  update {
    stagger           = "10s"
    max_parallel      = 3
    health_check      = "task_states"
    min_healthy_time  = "20s"
    healthy_deadline  = "2m"
    progress_deadline = "4m"
    canary            = 1
    auto_revert       = true
    auto_promote      = true
  }
  migrate {
    max_parallel     = 2
    health_check     = "task_states"
    min_healthy_time = "15s"
    healthy_deadline = "3m"
  }
  reschedule {
    attempts       = 5
    interval       = "2h"
    delay          = "10s"
    delay_function = "fibonacci"
    max_delay      = "5m"
    unlimited      = false
  }
  meta {
    level = "job"
  }

  group "inherits" {
    task "t" {}
  }

  group "overrides" {
    update {
      canary       = 0
      auto_promote = false
      max_parallel = 5
    }
    migrate {
      max_parallel = 4
    }
    reschedule {
      attempts = 0
    }
    restart {
      attempts         = 7
      interval         = "10m"
      delay            = "3s"
      mode             = "delay"
      render_templates = true
    }
    task "inherits" {}
    task "overrides" {
      restart {
        attempts         = 0
        render_templates = false
      }
    }
  }
}
