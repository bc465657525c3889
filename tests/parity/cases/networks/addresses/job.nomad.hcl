job "networks-addresses" {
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
      port "http" {
        to = 8080
      }
      port "plain" {}
    }

    service {
      name     = "networks-addresses-bridge-auto"
      provider = "nomad"
      port     = "http"

      check {
        type     = "http"
        path     = "/bridge-auto"
        interval = "1s"
        timeout  = "1s"
      }
    }

    service {
      name         = "networks-addresses-bridge-host"
      provider     = "nomad"
      port         = "http"
      address_mode = "host"

      check {
        type         = "http"
        path         = "/bridge-host"
        interval     = "1s"
        timeout      = "1s"
        address_mode = "host"
      }
    }

    service {
      name         = "networks-addresses-bridge-alloc"
      provider     = "nomad"
      port         = "http"
      address_mode = "alloc"

      check {
        type         = "http"
        path         = "/bridge-alloc"
        interval     = "1s"
        timeout      = "1s"
        address_mode = "alloc"
      }
    }

    service {
      name         = "networks-addresses-bridge-alloc-default-check"
      provider     = "nomad"
      port         = "http"
      address_mode = "alloc"

      check {
        type     = "http"
        path     = "/bridge-alloc-default-check"
        interval = "1s"
        timeout  = "1s"
      }
    }

    service {
      name         = "networks-addresses-bridge-alloc-number"
      provider     = "nomad"
      port         = "9090"
      address_mode = "alloc"

      check {
        type         = "http"
        path         = "/bridge-alloc-number"
        interval     = "1s"
        timeout      = "1s"
        address_mode = "alloc"
        port         = "9091"
      }
    }

    service {
      name         = "networks-addresses-bridge-alloc-unmapped"
      provider     = "nomad"
      port         = "plain"
      address_mode = "alloc"
    }

    service {
      name         = "networks-addresses-bridge-alloc-portless"
      provider     = "nomad"
      address_mode = "alloc"
    }

    service {
      name     = "networks-addresses-bridge-address"
      provider = "nomad"
      port     = "http"
      address  = "192.0.2.10"

      check {
        type     = "http"
        path     = "/bridge-address"
        interval = "1s"
        timeout  = "1s"
      }
    }

    task "main" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:test"
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }

      service {
        name     = "networks-addresses-bridge-task-auto"
        provider = "nomad"
        port     = "http"
      }
    }
  }

  group "bridge-driver" {
    restart {
      attempts = 0
      mode     = "fail"
    }

    network {
      mode = "bridge"
      port "http" {
        to = 8080
      }
    }

    task "main" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:test"
        command = "/bin/busybox"
        args    = ["sleep", "600"]
      }

      service {
        name         = "networks-addresses-bridge-driver"
        provider     = "nomad"
        port         = "http"
        address_mode = "driver"
      }
    }
  }

  group "bridge-without-ipv6" {
    restart {
      attempts = 0
      mode     = "fail"
    }

    network {
      mode = "bridge"
      port "http" {
        to = 8080
      }
    }

    service {
      name         = "networks-addresses-bridge-without-ipv6"
      provider     = "nomad"
      port         = "http"
      address_mode = "alloc_ipv6"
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

  group "host-alloc" {
    restart {
      attempts = 0
      mode     = "fail"
    }

    network {
      port "http" {
        to = 8080
      }
    }

    service {
      name         = "networks-addresses-host-alloc"
      provider     = "nomad"
      port         = "http"
      address_mode = "alloc"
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

  group "process-driver" {
    restart {
      attempts = 0
      mode     = "fail"
    }

    network {
      port "http" {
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

      service {
        name         = "networks-addresses-process-driver"
        provider     = "nomad"
        port         = "http"
        address_mode = "driver"
      }
    }
  }

  group "engine" {
    network {
      port "http" {
        to = 8080
      }
    }

    task "main" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:test"
        command = "/bin/busybox"
        args    = ["sleep", "600"]
        ports   = ["http"]
      }

      service {
        name     = "networks-addresses-engine-auto"
        provider = "nomad"
        port     = "http"
      }

      service {
        name         = "networks-addresses-engine-driver"
        provider     = "nomad"
        port         = "http"
        address_mode = "driver"
      }
    }
  }

  group "custom" {
    network {
      port "http" {
        to = 8080
      }
    }

    task "main" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image        = "localhost/busybox:test"
        command      = "/bin/busybox"
        args         = ["sleep", "600"]
        ports        = ["http"]
        network_mode = "addresses"
      }

      service {
        name     = "networks-addresses-custom-auto"
        provider = "nomad"
        port     = "http"

        check {
          type     = "http"
          path     = "/custom-auto"
          interval = "1s"
          timeout  = "1s"
        }
      }

      service {
        name         = "networks-addresses-custom-host"
        provider     = "nomad"
        port         = "http"
        address_mode = "host"
      }

      service {
        name         = "networks-addresses-custom-driver"
        provider     = "nomad"
        port         = "http"
        address_mode = "driver"
      }

      service {
        name         = "networks-addresses-custom-driver-number"
        provider     = "nomad"
        port         = "9090"
        address_mode = "driver"
      }
    }
  }

  group "six" {
    network {
      port "http" {
        to = 8080
      }
    }

    task "main" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image                  = "localhost/busybox:test"
        command                = "/bin/busybox"
        args                   = ["sleep", "600"]
        network_mode           = "addresses"
        advertise_ipv6_address = true
      }

      service {
        name     = "networks-addresses-six-auto"
        provider = "nomad"
        port     = "http"
      }

      service {
        name         = "networks-addresses-six-driver"
        provider     = "nomad"
        port         = "9090"
        address_mode = "driver"
      }
    }
  }
}
