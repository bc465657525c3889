variable "traefik" {
  type = string
}

job "identity-traefik" {
  group "proxy" {
    task "main" {
      driver = "raw_exec"

      identity {
        env = true
      }

      config {
        command = var.traefik
        args = [
          "--global.checknewversion=false",
          "--entrypoints.web.address=127.0.0.1:8080",
          "--providers.providersthrottleduration=50ms",
          "--providers.nomad.endpoint.address=${NOMAD_UNIX_ADDR}",
          "--providers.nomad.watch=true",
        ]
      }
    }
  }
}
