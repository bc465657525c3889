job "templates-consul" {
  group "group" {
    network {
      port "http" { static = 18431 }
      port "admin" { static = 9431 }
    }

    service {
      provider = "nomad"
      name     = "web"
      port     = "http"
      tags     = ["z", "a", "x.y"]

      meta {
        zone   = "eu/1"
        weight = "7"
      }
    }

    service {
      provider = "nomad"
      name     = "web"
      port     = "admin"
      tags     = ["a"]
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
