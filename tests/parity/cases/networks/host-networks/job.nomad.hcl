job "networks-host-networks" {
  reschedule {
    attempts  = 0
    unlimited = false
  }

  update {
    max_parallel = 0
  }

  group "host" {
    network {
      port "default" {}
      port "cidr" {
        host_network = "by-cidr"
      }
      port "interface" {
        host_network = "by-interface"
      }
      port "filled" {
        host_network = "${meta.network}"
      }
      port "six" {
        host_network = "six"
        to           = 86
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

  group "bridge" {
    network {
      mode = "bridge"
      port "default" {
        to = 80
      }
      port "cidr" {
        to           = 81
        host_network = "by-cidr"
      }
      port "interface" {
        to           = 82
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

  group "docker" {
    network {
      port "cidr" {
        to           = 81
        host_network = "by-cidr"
      }
    }

    task "main" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:test"
        command = "/bin/busybox"
        args    = ["sleep", "600"]
        ports   = ["cidr"]
      }
    }
  }

  group "first" {
    network {
      port "p" {
        static       = 18521
        host_network = "by-cidr"
      }
    }

    service {
      name     = "networks-host-networks"
      provider = "nomad"
      port     = "p"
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

  group "second" {
    network {
      port "p" {
        static       = 18521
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

  group "sharing" {
    network {
      port "p" {
        static           = 18522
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
}
