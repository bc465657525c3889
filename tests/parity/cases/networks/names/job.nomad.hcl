job "networks-names" {
  reschedule {
    attempts  = 0
    unlimited = false
  }

  update {
    max_parallel = 0
  }

  group "bridge" {
    network {
      mode = "bridge"
    }

    task "raw_exec" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "exec" {
      driver      = "exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "docker" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image       = "localhost/busybox:test"
        command     = "/bin/busybox"
        args        = ["sleep", "600"]
        extra_hosts = ["extra:192.0.2.99", "six:2001:db8::99"]
      }
    }
  }

  group "bridge-processes" {
    network {
      mode = "bridge"
    }

    task "raw_exec" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "exec" {
      driver      = "exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "bridge-dns" {
    network {
      mode = "bridge"
      dns {
        servers  = ["192.0.2.1", "192.0.2.2"]
        searches = ["one.test", "two.test"]
        options  = ["ndots:3", "edns0"]
      }
    }

    task "raw_exec" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "exec" {
      driver      = "exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "docker" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:test"
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "host-dns" {
    network {
      dns {
        servers  = ["192.0.2.1", "192.0.2.2"]
        searches = ["one.test", "two.test"]
        options  = ["ndots:3", "edns0"]
      }
    }

    task "raw_exec" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "exec" {
      driver      = "exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "docker" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:test"
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "only-servers" {
    network {
      mode = "bridge"
      dns {
        servers = ["192.0.2.1"]
      }
    }

    task "exec" {
      driver      = "exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "docker" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:test"
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "only-searches" {
    network {
      dns {
        searches = ["one.test"]
      }
    }

    task "exec" {
      driver      = "exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "docker" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:test"
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "filled-dns" {
    network {
      mode = "bridge"
      dns {
        servers  = ["${attr.unique.network.ip-address}"]
        searches = ["${NOMAD_GROUP_NAME}.test"]
      }
    }

    task "exec" {
      driver      = "exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "task-dns" {
    network {
      mode = "bridge"
      dns {
        servers  = ["192.0.2.1", "192.0.2.2"]
        searches = ["one.test", "two.test"]
        options  = ["ndots:3", "edns0"]
      }
    }

    task "docker" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image       = "localhost/busybox:test"
        command     = "/bin/busybox"
        args        = ["sleep", "600"]
        dns_servers = ["192.0.2.7"]
      }
    }
  }

  group "hostname" {
    network {
      mode     = "bridge"
      hostname = "app-${NOMAD_ALLOC_INDEX}"
    }

    task "docker" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:test"
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "hostname-processes" {
    restart {
      attempts = 0
      mode     = "fail"
    }

    network {
      mode     = "bridge"
      hostname = "app"
    }

    task "raw_exec" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "exec" {
      driver      = "exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "task-hostname" {
    restart {
      attempts = 0
      mode     = "fail"
    }

    network {
      mode = "bridge"
    }

    task "docker" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image    = "localhost/busybox:test"
        command  = "/bin/busybox"
        args     = ["sleep", "600"]
        hostname = "own"
      }
    }
  }

  group "task-network-mode" {
    network {
      mode = "bridge"
    }

    task "docker" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image        = "localhost/busybox:test"
        command      = "/bin/busybox"
        args         = ["sleep", "600"]
        network_mode = "host"
      }
    }
  }

  group "none" {
    network {
      mode = "none"
      port "http" {
        to = 80
      }
    }

    task "raw_exec" {
      driver      = "raw_exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "exec" {
      driver      = "exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }

    task "docker" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:test"
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }
}
