locals {
  script = <<-SCRIPT
    note() { echo "mounted: $(cat /etc/file), in its folder: $(cat "$2")" >"/alloc/tmp/$1"; }
    trap 'note signal "$1"' HUP
    trap 'exit 0' TERM
    note start "$1"
    while :; do sleep 600 & wait; done
  SCRIPT
}

job "docker-mounted-template" {
  type = "batch"

  group "volume" {
    task "main" {
      driver = "docker"
      template {
        data          = "{{ with nomadVar \"nomad/jobs/docker-mounted-template\" }}{{ .text }}{{ end }}"
        destination   = "local/file"
        change_mode   = "signal"
        change_signal = "SIGHUP"
        splay         = "1ms"
      }
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", local.script, "sh", "/local/file"]
        volumes = ["local/file:/etc/file"]
      }
    }
  }

  group "secret" {
    task "main" {
      driver = "docker"
      template {
        data          = "{{ with nomadVar \"nomad/jobs/docker-mounted-template\" }}{{ .text }}{{ end }}"
        destination   = "secrets/file"
        change_mode   = "signal"
        change_signal = "SIGHUP"
        splay         = "1ms"
      }
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", local.script, "sh", "/secrets/file"]
        volumes = ["secrets/file:/etc/file:ro"]
      }
    }
  }

  group "mount" {
    task "main" {
      driver = "docker"
      template {
        data          = "{{ with nomadVar \"nomad/jobs/docker-mounted-template\" }}{{ .text }}{{ end }}"
        destination   = "local/file"
        change_mode   = "signal"
        change_signal = "SIGHUP"
        splay         = "1ms"
      }
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", local.script, "sh", "/local/file"]
        mount {
          type   = "bind"
          source = "local/file"
          target = "/etc/file"
        }
      }
    }
  }
}
