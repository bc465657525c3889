variable "skip_verify" {
  default = false
}

job "catalog-checks-tls" {
  update {
    max_parallel = 0
  }

  group "group" {
    network {
      port "https" {
        static = 18302
      }
    }

    service {
      name     = "catalog-checks-tls"
      provider = "nomad"
      port     = "https"

      check {
        name            = "skips: ${var.skip_verify}"
        type            = "http"
        protocol        = "https"
        path            = "/"
        tls_skip_verify = var.skip_verify
        interval        = "1s"
        timeout         = "10s"
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }
}
