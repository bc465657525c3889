job "services" {
  group "web" {
    service {
      name                = "web"
      port                = "http"
      provider            = "consul"
      cluster             = "second"
      kind                = "api-gateway"
      task                = "server"
      address             = "192.0.2.7"
      address_mode        = "auto"
      tags                = ["live", "route=Host(`example.com`)"]
      canary_tags         = ["canary"]
      enable_tag_override = true
      on_update           = "ignore_warnings"

      meta {
        version = 3
      }
      canary_meta {
        version = 4
      }
      tagged_addresses {
        wan = "198.51.100.7"
      }
      weights {
        passing = 5
        warning = 2
      }
      identity {
        aud = ["consul.io"]
        ttl = "1h"
      }
      check_restart {
        limit           = 3
        grace           = "90s"
        ignore_warnings = true
      }

      check {
        name                     = "ready"
        type                     = "http"
        protocol                 = "https"
        method                   = "POST"
        path                     = "/ready"
        body                     = "{}"
        port                     = "admin"
        address_mode             = "alloc"
        expose                   = true
        interval                 = "10s"
        timeout                  = "2s"
        initial_status           = "warning"
        notes                    = "Asks the admin port"
        tls_server_name          = "example.com"
        tls_skip_verify          = true
        success_before_passing   = 2
        failures_before_critical = 4
        failures_before_warning  = 3
        on_update                = "ignore"
        header {
          Accept  = ["text/plain", "application/json"]
          X-Probe = [1]
        }
        check_restart {
          limit = 9
        }
      }
      check {
        type         = "grpc"
        grpc_service = "shop.Cart"
        grpc_use_tls = true
      }
      check {
        type                   = "script"
        task                   = "helper"
        command                = "/bin/probe"
        args                   = ["-v"]
        success_before_passing = -1
      }
    }

    service {
      provider = "nomad"
      port     = 8080
      check {
        type = "tcp"
        check_restart {
          limit = 2
        }
      }
    }

    task "server" {
      service {
        port = "http"
      }
      service {
        name = "${JOB}-${TASKGROUP}-${TASK}-${BASE}-${NOMAD_ALLOC_INDEX}"
        check {
          name = "${TASK} alive"
          type = "tcp"
        }
      }
    }
  }
}
