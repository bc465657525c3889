job "identity-traefik-web" {
  group "web" {
    network {
      port "http" {}
    }

    service {
      provider = "nomad"
      name     = "web"
      port     = "http"
    }

    task "main" {
      driver = "raw_exec"

      template {
        destination = "local/index.html"
        data        = "behind the proxy"
      }

      config {
        command = "python3"
        args    = ["-m", "http.server", "-d", "local", "-b", "127.0.0.1", "${NOMAD_PORT_http}"]
      }
    }
  }
}
