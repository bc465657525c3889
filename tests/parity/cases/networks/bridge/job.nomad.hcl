job "networks-bridge" {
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
      port "zero" {
        to = 0
      }
      port "same" {
        to = -1
      }
      port "fixed" {
        static = 18501
        to     = 81
      }
      port "kept" {
        static = 18502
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
        ports   = ["mapped"]
      }
    }
  }

  group "peer" {
    network {
      mode = "bridge"
      port "mapped" {
        to = 8080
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

  group "portless" {
    network {
      mode = "bridge"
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
}
