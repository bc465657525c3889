job "app" {
  group "web" {
    service {
      provider = "nomad"
      name     = "app"
    }

    task "main" {
      driver = "raw_exec"

      identity {
        file = true
      }

      identity {
        name = "other"
        aud  = ["other.test"]
        ttl  = "1h"
        file = true
      }

      template {
        destination = "local/listed"
        change_mode = "noop"
        data        = "{{ range nomadVarList }}{{ .Path }} {{ end }}"
      }

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }

    task "side" {
      driver = "raw_exec"

      identity {
        file = true
      }

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }
}
