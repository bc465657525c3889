# Its task restarts if the variable or the service seems to change, even for a moment.
job "reader" {
  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  update {
    max_parallel = 0
  }

  group "group" {
    task "reader" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "echo $PASSWORD; echo own > secrets/own; serve"]
      }

      template {
        destination = "secrets/password.env"
        env         = true
        splay       = "0s"
        data        = "PASSWORD={{ with nomadVar \"nomad/jobs/reader\" }}{{ .password }}{{ end }}"
      }

      template {
        destination = "local/upstreams"
        splay       = "0s"
        data        = "{{ range nomadService \"web\" }}{{ .Address }}:{{ .Port }}{{ end }}"
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
