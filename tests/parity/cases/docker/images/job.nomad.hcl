job "docker-images" {
  type = "batch"
  reschedule {
    attempts  = 0
    unlimited = false
  }

  group "absent" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image              = "127.0.0.1:5000/absent:1"
        command            = "sh"
        args               = ["-c", "cat /version >/local/version"]
        image_pull_timeout = "1m"
      }
    }
  }

  group "present" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "127.0.0.1:5000/present:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
      }
    }
  }

  group "forced" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image      = "127.0.0.1:5000/forced:1"
        command    = "sh"
        args       = ["-c", "cat /version >/local/version"]
        force_pull = true
      }
    }
  }

  group "latest" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "127.0.0.1:5000/latest"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
      }
    }
  }

  group "latest-only-here" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "127.0.0.1:5000/unpublished:latest"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
      }
    }
  }

  group "forced-only-here" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image      = "127.0.0.1:5000/unpublished:1"
        command    = "sh"
        args       = ["-c", "cat /version >/local/version"]
        force_pull = true
      }
    }
  }

  group "unknown" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "127.0.0.1:5000/unknown:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
      }
    }
  }

  group "password" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "127.0.0.1:5001/absent:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        auth {
          username       = "user"
          password       = "secret"
          email          = "user@example.test"
          server_address = "127.0.0.1:5001"
        }
      }
    }
  }

  group "wrong-password" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "127.0.0.1:5001/present:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        auth {
          username = "user"
          password = "wrong"
        }
      }
    }
  }

  group "no-password" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image          = "127.0.0.1:5001/forced:1"
        command        = "sh"
        args           = ["-c", "cat /version >/local/version"]
        auth_soft_fail = true
      }
    }
  }
}
