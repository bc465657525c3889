job "networks-host-networks-room" {
  reschedule {
    attempts  = 0
    unlimited = false
  }

  update {
    max_parallel = 0
  }

  group "taken" {
    network {
      port "p" {
        static       = 18521
        host_network = "by-cidr"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "taken-under-another-name" {
    network {
      port "p" {
        static       = 18521
        host_network = "both"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "free-on-the-default" {
    network {
      port "p" {
        static = 18521
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "reserved" {
    network {
      port "p" {
        static       = 18531
        host_network = "by-cidr"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "reserved-elsewhere" {
    network {
      port "p" {
        static       = 18531
        host_network = "by-interface"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "reserved-on-the-node" {
    network {
      port "p" {
        static       = 18540
        host_network = "by-interface"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "twice" {
    count = 2

    network {
      port "p" {
        static       = 18523
        host_network = "by-cidr"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "twice-ignoring" {
    count = 2

    network {
      port "p" {
        static           = 18523
        host_network     = "by-cidr"
        ignore_collision = true
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "ignoring-a-holder" {
    network {
      port "p" {
        static           = 18521
        host_network     = "by-cidr"
        ignore_collision = true
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "ignoring-a-reservation" {
    network {
      port "p" {
        static           = 18531
        host_network     = "by-cidr"
        ignore_collision = true
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "after-one-that-ignores" {
    network {
      port "p" {
        static       = 18522
        host_network = "by-cidr"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "two-addresses" {
    network {
      port "a" {
        static       = 18524
        host_network = "by-cidr"
      }
      port "b" {
        static       = 18524
        host_network = "by-interface"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "unknown" {
    network {
      port "p" {
        host_network = "unknown"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "without-an-address" {
    network {
      port "p" {
        host_network = "nowhere"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "interface-outside-the-cidr" {
    network {
      port "p" {
        host_network = "mismatch"
      }
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "unknown-cni-network" {
    network {
      mode = "cni/unknown"
    }

    task "main" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }
}
