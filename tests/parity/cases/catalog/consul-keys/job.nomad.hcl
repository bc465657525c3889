variable "provider" {
  default = "consul"
}

job "catalog-consul-keys" {
  group "group" {
    count = 0

    network {
      port "rpc" {}
    }

    service {
      name                = "catalog-consul-keys"
      provider            = var.provider
      cluster             = "default"
      port                = "rpc"
      task                = "main"
      enable_tag_override = true

      meta {
        track = "live"
      }

      canary_meta {
        track = "canary"
      }

      check {
        name           = "script"
        type           = "script"
        command        = "/bin/test"
        args           = ["-e", "local"]
        initial_status = "warning"
        notes          = "It has its folder."
        interval       = "1s"
        timeout        = "1s"

        check_restart {
          limit           = 3
          ignore_warnings = true
        }
      }

      check {
        name                     = "counted"
        type                     = "tcp"
        success_before_passing   = 2
        failures_before_warning  = 3
        failures_before_critical = 4
        interval                 = "1s"
        timeout                  = "1s"
      }

      check {
        name            = "grpc"
        type            = "grpc"
        grpc_service    = "example.Service"
        grpc_use_tls    = true
        tls_server_name = "example.test"
        interval        = "1s"
        timeout         = "1s"
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }
}
