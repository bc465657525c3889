job "catalog-checks" {
  update {
    max_parallel = 0
  }

  group "group" {
    network {
      port "closed" {}

      port "http" {
        static = 18301
      }
    }

    service {
      name     = "catalog-checks"
      provider = "nomad"
      port     = "http"

      check {
        name     = "request"
        type     = "http"
        method   = "POST"
        path     = "/request?group=${NOMAD_GROUP_NAME}"
        body     = "{\"group\": \"${NOMAD_GROUP_NAME}\"}"
        interval = "1s"
        timeout  = "10s"

        header {
          Host    = ["example.test"]
          X-Twice = ["one", "two"]
          X-Group = ["${NOMAD_GROUP_NAME}"]
        }
      }

      dynamic "check" {
        for_each = ["200", "204", "moved", "moved-to-500", "304", "404", "429", "500", "slow"]

        content {
          name     = check.value
          type     = "http"
          path     = "/${check.value}"
          interval = "1s"
          timeout  = check.value == "slow" ? "1s" : "10s"
        }
      }

      check {
        type         = "tcp"
        address_mode = "host"
        interval     = "1s"
        timeout      = "10s"
      }

      check {
        name      = "closed"
        type      = "tcp"
        port      = "closed"
        on_update = "ignore"
        interval  = "1s"
        timeout   = "10s"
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
