job "catalog-mutual" {
  update {
    max_parallel = 0
  }

  dynamic "group" {
    for_each = { left = "right", right = "left" }
    labels   = [group.key]

    content {
      network {
        port "http" {
          static = group.key == "left" ? 18304 : 18305
        }
      }

      service {
        name     = "catalog-mutual-${group.key}"
        provider = "nomad"
        port     = "http"

        check {
          type     = "http"
          path     = "/"
          interval = "1s"
          timeout  = "10s"
        }
      }

      task "main" {
        driver = "raw_exec"

        config {
          command = "/bin/sh"
          args    = ["-c", "echo \"start with [$PEER]\"; exec sleep 600"]
        }

        template {
          destination = "local/env"
          env         = true
          splay       = "0s"
          data        = "PEER={{ range nomadService \"catalog-mutual-${group.value}\" }}{{ .Port }}{{ end }}"

          wait {
            min = "100ms"
            max = "200ms"
          }
        }
      }
    }
  }
}
