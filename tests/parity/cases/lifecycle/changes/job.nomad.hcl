job "lifecycle-changes" {
  meta {
    of_job = "1"
  }

  group "group" {
    network {
      port "http" {}
    }

    service {
      name     = "lifecycle-changes"
      provider = "nomad"
      port     = "http"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }

      template {
        destination = "local/file"
        data        = "text"
      }
    }
  }
}
