variable "server" {
  default = "http://127.0.0.1"
}

job "docker-load" {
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
      artifact {
        source = "${var.server}/absent.tar"
        options {
          archive = false
        }
      }
      config {
        image   = "localhost/absent:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        load    = "${NOMAD_GROUP_NAME}.tar"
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
      artifact {
        source = "${var.server}/present.tar"
        options {
          archive = false
        }
      }
      config {
        image   = "localhost/present:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        load    = "present.tar"
      }
    }
  }

  group "present-without-archive" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/present:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        load    = "missing.tar"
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
      artifact {
        source = "${var.server}/forced.tar"
        options {
          archive = false
        }
      }
      config {
        image      = "localhost/forced:1"
        command    = "sh"
        args       = ["-c", "cat /version >/local/version"]
        load       = "forced.tar"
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
      artifact {
        source = "${var.server}/latest.tar"
        options {
          archive = false
        }
      }
      config {
        image   = "localhost/latest"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        load    = "latest.tar"
      }
    }
  }

  group "compressed" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      artifact {
        source = "${var.server}/compressed.tar.gz"
        options {
          archive = false
        }
      }
      config {
        image   = "localhost/compressed:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        load    = "/compressed.tar.gz"
      }
    }
  }

  group "shared-folder" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      artifact {
        source      = "${var.server}/shared.tar"
        destination = "${NOMAD_ALLOC_DIR}"
        options {
          archive = false
        }
      }
      config {
        image   = "localhost/shared:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        load    = "../../alloc/shared.tar"
      }
    }
  }

  group "missing-archive" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/never:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        load    = "missing.tar"
      }
    }
  }

  # The path counts from local/, so this one leads nowhere.
  group "path-from-task-folder" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      artifact {
        source = "${var.server}/prefixed.tar"
        options {
          archive = false
        }
      }
      config {
        image   = "localhost/prefixed:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        load    = "local/prefixed.tar"
      }
    }
  }

  group "other-tag" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      artifact {
        source = "${var.server}/other.tar"
        options {
          archive = false
        }
      }
      config {
        image   = "localhost/never:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        load    = "other.tar"
      }
    }
  }

  group "junk" {
    restart {
      attempts = 1
      delay    = "10ms"
      mode     = "fail"
    }
    task "main" {
      driver = "docker"
      artifact {
        source = "${var.server}/junk.tar"
        options {
          archive = false
        }
      }
      config {
        image   = "localhost/never:1"
        command = "sh"
        args    = ["-c", "cat /version >/local/version"]
        load    = "junk.tar"
      }
    }
  }
}
