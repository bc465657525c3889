job "web" {
  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  update {
    min_healthy_time = "100ms"
  }

  group "group" {
    network {
      port "http" {}
      port "admin" { static = 19099 }
    }

    service {
      name     = "web"
      provider = "nomad"
      port     = "http"
      tags     = ["public"]

      check {
        name     = "alive"
        type     = "script"
        task     = "web"
        command  = "/bin/true"
        interval = "1s"
        timeout  = "20s"
      }
    }

    task "prepare" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "note ran"]
      }

      lifecycle {
        hook = "prestart"
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }

    task "sidecar" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "serve"]
      }

      lifecycle {
        hook    = "prestart"
        sidecar = true
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }

    task "web" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "serve"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }

    task "tidy" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "note ran"]
      }

      lifecycle {
        hook = "poststop"
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
