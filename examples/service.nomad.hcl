# A web service with a check, a canary and a route in Traefik. Its node needs python3.
#
# Run it:     drover job run FILE
# Find it:    drover service info shop
# Update it:  drover job run -var release=2 FILE
# Stop it:    drover job stop shop

variable "release" {
  type    = string
  default = "1"
}

job "shop" {
  group "web" {
    count = 2

    # An instance leaves the catalog this long before its task is signalled. Traefik needs 2s if
    # it watches the catalog, and 17s if it polls.
    shutdown_delay = "5s"

    update {
      canary           = 1
      auto_promote     = true
      auto_revert      = true
      min_healthy_time = "2s"
    }

    network {
      port "http" {}
    }

    service {
      name        = "shop"
      provider    = "nomad"
      port        = "http"
      tags        = ["traefik.enable=true", "traefik.http.routers.shop.rule=Host(`shop.test`)"]
      canary_tags = ["traefik.enable=false"]

      check {
        type     = "http"
        path     = "/"
        interval = "2s"
        timeout  = "1s"
      }
    }

    task "server" {
      driver = "raw_exec"

      config {
        command = "python3"
        args    = ["-m", "http.server", "-dlocal", "-b${NOMAD_IP_http}", "${NOMAD_PORT_http}"]
      }

      template {
        destination = "local/index.html"
        data        = "Release ${var.release}\n"
      }

      resources {
        cpu    = 50 # MHz
        memory = 64 # MB
      }
    }
  }
}
