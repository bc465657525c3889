job "docker-defaults" {
  type = "batch"

  group "group" {
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "/probe"
      }
    }
  }

  # With volumes turned off, a task may still mount what is in its allocation.
  group "files" {
    task "main" {
      driver = "docker"
      template {
        data        = "text"
        destination = "local/folder/file"
      }
      config {
        image   = "localhost/probe:test"
        command = "/probe"
        volumes = ["local/folder:/folder", "local/folder/file:/file:ro", "../alloc/data:/shared"]
        mount {
          type   = "bind"
          source = "local/folder"
          target = "/bound"
        }
      }
    }
  }
}
