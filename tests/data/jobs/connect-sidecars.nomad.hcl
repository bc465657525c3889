job "mesh" {
  group "api" {
    service {
      name = "api"
      connect {
        sidecar_service {
          tags                      = ["proxy"]
          port                      = "mesh"
          disable_default_tcp_check = true
          meta {
            side = "car"
          }
          proxy {
            local_service_address = "127.0.0.2"
            local_service_port    = 9000
            config {
              protocol = "http"
              limits   = { idle = 5 }
            }
            expose {
              path {
                path            = "/metrics"
                protocol        = "http"
                local_path_port = 9100
                listener_port   = "metrics"
              }
            }
            transparent_proxy {
              uid                    = 101
              outbound_port          = 15001
              exclude_inbound_ports  = ["admin", 22]
              exclude_outbound_ports = [53, "123"]
              exclude_outbound_cidrs = ["192.0.2.0/24"]
              exclude_uids           = [0]
              no_dns                 = true
            }
            upstreams {
              destination_name       = "db"
              destination_namespace  = "data"
              destination_peer       = "other"
              destination_partition  = "east"
              destination_type       = "service"
              datacenter             = "fra"
              local_bind_address     = "127.0.0.3"
              local_bind_port        = 5432
              local_bind_socket_path = "/alloc/db.sock"
              local_bind_socket_mode = "0600"
              mesh_gateway {
                mode = "local"
              }
              config {
                connect_timeout_ms = 500
              }
            }
            upstreams {
              destination_name = "cache"
              local_bind_port  = 6379
            }
          }
        }
        sidecar_task {
          name           = "envoy"
          driver         = "docker"
          user           = "proxy"
          kill_timeout   = "9s"
          kill_signal    = "SIGTERM"
          shutdown_delay = "3s"
          config {
            image = "${meta.connect.sidecar_image}"
          }
          env {
            LEVEL = "debug"
          }
          meta {
            side = "task"
          }
          resources {
            cpu = 50
          }
          logs {
            max_files = 2
          }
          identity {
            name = "extra"
            aud  = ["example.com"]
          }
          volume_mount {
            volume      = "certs"
            destination = "/certs"
          }
        }
      }
    }
    service {
      name = "native"
      connect {
        native = true
      }
    }
    service {
      name = "plain"
      connect {
        sidecar_service {}
        sidecar_task {}
      }
    }
  }
}
