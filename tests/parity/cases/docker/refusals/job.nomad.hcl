job "docker-refusals" {
  type = "batch"
  reschedule {
    attempts  = 0
    unlimited = false
  }

  group "nothing" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
      }
    }
  }

  group "privileged" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image      = "localhost/probe:test"
        command    = "sh"
        args       = ["-c", "cat /version >/local/version"]
        privileged = true
      }
    }
  }

  group "capability" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        cap_add = ["sys_time"]
      }
    }
  }

  group "host-path" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        volumes = ["/run/parity/home:/host"]
      }
    }
  }

  group "host-mount" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        mount {
          type   = "bind"
          source = "/run/parity/home"
          target = "/host"
        }
      }
    }
  }

  group "named-volume" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        mount {
          source = "parity-refused"
          target = "/volume"
        }
      }
    }
  }

  group "host-pids" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image    = "localhost/probe:test"
        command  = "sh"
        args     = ["-c", "cat /version >/local/version"]
        pid_mode = "host"
      }
    }
  }

  group "host-ipc" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image    = "localhost/probe:test"
        command  = "sh"
        args     = ["-c", "cat /version >/local/version"]
        ipc_mode = "host"
      }
    }
  }

  group "host-uts" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image    = "localhost/probe:test"
        command  = "sh"
        args     = ["-c", "cat /version >/local/version"]
        uts_mode = "host"
      }
    }
  }

  group "runtime" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        runtime = "other"
      }
    }
  }

  group "unknown-variable" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        labels  = { key = "${unknown}" }
      }
    }
  }

  group "unknown-network" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image        = "localhost/probe:test"
        command      = "sh"
        args         = ["-c", "cat /version >/local/version"]
        network_mode = "absent"
      }
    }
  }

  group "missing-source" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        mount {
          type   = "bind"
          source = "local/missing"
          target = "/missing"
        }
      }
    }
  }

  group "storage" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        storage_opt = {
          size = "1G"
        }
      }
    }
  }

  group "missing-command" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "/missing"
      }
    }
  }
}
