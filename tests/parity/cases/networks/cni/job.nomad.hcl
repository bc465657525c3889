job "networks-cni" {
  reschedule {
    attempts  = 0
    unlimited = false
  }

  update {
    max_parallel = 0
  }

  group "chain" {
    network {
      mode = "cni/chain"
      port "mapped" {
        to = 8080
      }
      port "kept" {
        static = 18511
      }
      cni {
        args = {
          PLAIN  = "text"
          FILLED = "${node.unique.name}"
        }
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

  group "own-dns" {
    network {
      mode = "cni/single"
      dns {
        servers = ["192.0.2.1"]
      }
    }

    task "main" {
      driver      = "exec"
      kill_signal = "SIGKILL"

      config {
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }
    }
  }

  group "broken" {
    restart {
      attempts = 0
      mode     = "fail"
    }

    network {
      mode = "cni/broken"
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
