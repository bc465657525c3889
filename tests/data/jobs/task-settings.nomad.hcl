# The attributes and blocks of a task, apart from templates, services and credentials.
job "tasks" {
  group "g" {
    task "main" {
      driver         = "exec"
      user           = "app"
      leader         = true
      kind           = "connect-proxy:api"
      kill_signal    = "SIGQUIT"
      kill_timeout   = "1m30s"
      shutdown_delay = "250ms"

      config {
        command = "local/app"
      }
      env {
        MODE = "live"
      }
      meta {
        role = "main"
      }
      logs {
        max_files     = 3
        max_file_size = 25
        disabled      = true
      }
      resources {
        cpu        = 750
        memory     = 512
        memory_max = 2048
        secrets    = 4
      }
      action "flush" {
        command = "/bin/flush"
        args    = ["--all", 1]
      }
      action "ping" {
        command = "/bin/true"
      }
      schedule {
        cron {
          start    = "0 30 9 * * MON-FRI *"
          end      = "0 16"
          timezone = "Europe/Oslo"
        }
      }
    }

    task "pinned" {
      lifecycle {
        hook    = "prestart"
        sidecar = true
      }
      resources {
        cores = 2
        numa {
          affinity = "require"
          devices  = ["nvidia/gpu"]
        }
        device "nvidia/gpu" {
          count = 2
          constraint {
            attribute = "${device.attr.memory}"
            operator  = ">="
            value     = "8 GiB"
          }
          affinity {
            attribute = "${device.model}"
            regexp    = "^A"
            weight    = 75
          }
          affinity {
            attribute = "${device.model}"
            value     = "T4"
          }
        }
        device "fpga" {}
      }
    }

    task "plugin" {
      lifecycle {
        hook = "poststop"
      }
      logs {
        max_files = 1
      }
      resources {
        memory = 64
      }
      csi_plugin {
        id                     = "disks"
        type                   = "monolith"
        mount_dir              = "/sock"
        stage_publish_base_dir = "/stage"
        health_timeout         = "45s"
      }
    }
  }
}
