job "templates-services" {
  group "group" {
    network {
      port "http" { static = 18431 }
      port "admin" { static = 9431 }
    }

    service {
      provider = "nomad"
      name     = "templates-web"
      port     = "http"
      tags     = ["z", "a", "x.y"]
    }

    service {
      provider = "nomad"
      name     = "templates-web"
      port     = "admin"
      tags     = ["a"]
    }

    service {
      provider = "nomad"
      name     = "templates-bare"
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
