job "reader" {
  type = "batch"

  group "allowed" {
    task "main" {
      driver = "raw_exec"

      secret "shared" {
        provider = "nomad"
        path     = "shared/reader"
      }

      template {
        destination = "local/read"
        data        = <<-TEXT
          near: {{ with nomadVar "shared/reader" }}{{ .place }}{{ end }}
          far: {{ with nomadVar "shared/reader@far" }}{{ .place }}{{ end }}
          list: {{ range nomadVarList "shared" }}{{ .Path }} {{ end }}
          far list: {{ range nomadVarList "shared@far" }}{{ .Path }} {{ end }}
        TEXT
      }

      config {
        command = "/bin/sh"
        args    = ["-c", "echo secret: ${secret.shared.place} | cat local/read - > local/seen"]
      }
    }
  }

  group "denied-template" {
    task "main" {
      driver = "raw_exec"

      template {
        destination = "local/read"
        data        = "{{ with nomadVar \"shared/reader\" }}{{ .place }}{{ end }}"
      }

      config {
        command = "/bin/true"
      }
    }
  }

  group "denied-secret" {
    task "main" {
      driver = "raw_exec"

      secret "shared" {
        provider = "nomad"
        path     = "shared/reader"
      }

      config {
        command = "/bin/true"
      }
    }
  }
}
