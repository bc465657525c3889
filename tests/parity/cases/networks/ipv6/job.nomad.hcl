job "networks-ipv6" {
  reschedule {
    attempts  = 0
    unlimited = false
  }

  update {
    max_parallel = 0
  }

  group "mixed" {
    network {
      mode = "bridge"
      port "mapped" {
        to = 8080
      }
    }

    service {
      name         = "networks-ipv6"
      provider     = "nomad"
      port         = "mapped"
      address_mode = "alloc_ipv6"

      check {
        type         = "tcp"
        address_mode = "alloc_ipv6"
        interval     = "1s"
        timeout      = "1s"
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

  group "peer" {
    network {
      mode = "bridge"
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
