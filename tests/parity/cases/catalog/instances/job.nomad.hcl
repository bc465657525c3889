job "catalog-instances" {
  meta {
    colour = "blue"
  }

  group "group" {
    network {
      port "http" {}

      port "mapped" {
        to = 8080
      }
    }

    service {
      name     = "${JOB}-${TASKGROUP}"
      provider = "nomad"
      port     = "http"
      tags     = ["plain", "${NOMAD_META_colour}", "${node.datacenter}", "${NOMAD_PORT_http}", "plain"]
    }

    service {
      name         = "catalog-instances-mapped"
      provider     = "nomad"
      port         = "mapped"
      address_mode = "host"
    }

    service {
      name     = "catalog-instances-address"
      provider = "nomad"
      address  = "${attr.unique.hostname}.example"
      port     = "1234"
    }

    service {
      name     = "catalog-instances-portless"
      provider = "nomad"
    }

    task "main" {
      driver = "raw_exec"

      env {
        GREETING = "hello"
      }

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }

      service {
        provider = "nomad"
        port     = "http"
        tags     = ["$${GREETING}", "${NOMAD_TASK_NAME}"]
      }
    }
  }
}
