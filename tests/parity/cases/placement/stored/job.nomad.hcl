job "placement-stored" {
  priority = 70

  ui {
    description = "Keeps its keys."

    link {
      label = "Manual"
      url   = "https://example.test/manual"
    }
  }

  update {
    stagger = "7s"
  }

  migrate {
    max_parallel = 2
    health_check = "task_states"
  }

  group "waits" {
    count = 0

    migrate {
      min_healthy_time = "3s"
      healthy_deadline = "4m"
    }

    disconnect {
      lost_after = "1h"
      replace    = false
      reconcile  = "keep_original"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "stops" {
    count = 0

    disconnect {
      stop_on_client_after = "1m"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "older-waits" {
    count                      = 0
    max_client_disconnect      = "1h"
    prevent_reschedule_on_lost = true

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "older-stops" {
    count                        = 0
    stop_after_client_disconnect = "1m"

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "volume" {
    count = 0

    volume "data" {
      type            = "host"
      source          = "fixed"
      access_mode     = "single-node-writer"
      attachment_mode = "file-system"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }
}
