job "networks-addresses-stored" {
  reschedule {
    attempts  = 0
    unlimited = false
  }

  update {
    max_parallel = 0
  }

  group "group" {
    network {
      port "http" {}
    }

    service {
      name = "full"
      port = "http"

      tagged_addresses {
        wan = "192.0.2.10"
        lan = "${attr.unique.network.ip-address}"
      }

      weights {
        passing = 5
        warning = 2
      }
    }

    service {
      name = "half"

      weights {
        passing = 3
      }
    }

    service {
      name = "empty"

      weights {}
    }

    service {
      name = "plain"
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
