job "catalog-blip-reader" {
  task "main" {
    driver = "raw_exec"

    config {
      command = "/bin/sh"
      args    = ["-c", "echo \"start with [$DB]\"; exec sleep 600"]
    }

    template {
      destination = "local/env"
      env         = true
      splay       = "0s"
      data        = "DB={{ range nomadService \"catalog-blip\" }}{{ .Address }}:{{ .Port }}{{ end }}"

      wait {
        min = "100ms"
        max = "200ms"
      }
    }
  }
}
