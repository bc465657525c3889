job "catalog-blip" {
  update {
    max_parallel = 0
  }

  group "db" {
    network {
      port "http" {
        static = 18303
      }
    }

    service {
      name     = "catalog-blip"
      provider = "nomad"
      port     = "http"

      check {
        name     = "alive"
        type     = "http"
        path     = "/alive"
        interval = "1s"
        timeout  = "10s"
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
