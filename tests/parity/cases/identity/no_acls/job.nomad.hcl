job "identity-no-acls" {
  group "group" {
    task "main" {
      driver = "raw_exec"

      identity {
        file = true
      }

      template {
        destination = "local/read"
        data        = <<-TEXT
          shared: {{ with nomadVar "identity-no-acls/db" }}{{ .place }}{{ end }}
          another job's: {{ with nomadVar "nomad/jobs/identity-no-acls-2" }}{{ .place }}{{ end }}
          far: {{ with nomadVar "identity-no-acls/db@identity-far" }}{{ .place }}{{ end }}
          list: {{ range nomadVarList "identity-no-acls" }}{{ .Path }}{{ end }}
          far list: {{ range nomadVarList "identity-no-acls@identity-far" }}{{ .Path }}{{ end }}
          all: {{ range nomadVarList "identity-no-acls@*" }}[{{ .Namespace }}]{{ end }}
        TEXT
      }

      secret "far" {
        provider = "nomad"
        path     = "identity-no-acls/db"

        config {
          namespace = "identity-far"
        }
      }

      config {
        command = "/bin/sh"
        args    = ["-c", "echo ${secret.far.place} > local/secret; exec sleep 600"]
      }
    }
  }
}
