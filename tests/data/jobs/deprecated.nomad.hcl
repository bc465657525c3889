# Settings of older releases that are still read.
job "old" {
  type = "batch"
  periodic {
    cron = "*/15 * * * * *"
  }
  update {
    stagger      = "5s"
    max_parallel = 2
  }

  group "g" {
    max_client_disconnect      = "1h"
    prevent_reschedule_on_lost = true

    task "t" {
      vault {
        policies = ["read", "write"]
      }
      logs {
        enabled = false
      }
      template {
        destination = "local/a"
        vault_grace = "15s"
      }
      resources {
        cpu  = 20
        disk = 500
        iops = 10
        network {
          mbits  = 100
          device = "eth0"
          cidr   = "192.0.2.0/24"
          ip     = "192.0.2.1"
          port "http" {}
          port "db" {
            static = 5432
          }
          reserved_ports "discarded" {
            static = 99
          }
        }
      }
    }
  }

  group "h" {
    stop_after_client_disconnect = "2m"
    network {
      mbits = 10
    }
    task "t" {
      logs {
        enabled = true
      }
      resources {
        network {
          port "rpc" {}
        }
      }
    }
  }
}
