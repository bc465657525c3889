job "placement-room" {
  node_pool = "blue"

  group "cpu" {
    count = 3

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      resources {
        cpu = 40000
      }
    }
  }

  group "memory" {
    count = 3

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      resources {
        memory = 40000
      }
    }
  }

  group "cores" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      resources {
        cores = 4096
      }
    }
  }

  group "disk" {
    ephemeral_disk {
      size = 2000000000
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "static-port" {
    count = 3

    network {
      port "p" {
        static = 18401
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "shared-port" {
    count = 3

    network {
      port "p" {
        static           = 18402
        ignore_collision = true
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "host_network" {
    network {
      port "p" {
        static       = 18403
        host_network = "private"
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "default-network" {
    network {
      port "p" {
        static       = 18404
        host_network = "default"
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "reserved_ports" {
    count = 3

    network {
      reserved_ports "p" {
        static           = 18405
        to               = 80
        host_network     = "default"
        ignore_collision = false
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "volume" {
    volume "data" {
      type      = "host"
      source    = "fixed"
      read_only = true
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "volume-to-write" {
    volume "data" {
      type   = "host"
      source = "fixed"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "volume-missing" {
    volume "data" {
      type   = "host"
      source = "none"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "device" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      resources {
        device "acme/gpu" {
          count = 2

          constraint {
            attribute = "${device.attr.memory}"
            operator  = ">="
            value     = "2 GiB"
          }

          affinity {
            attribute = "${device.model}"
            value     = "large"
            weight    = 20
          }
        }
      }
    }
  }
}
