job "report" {
  type = "batch"

  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  parameterized {
    payload       = "required"
    meta_required = ["customer"]
  }

  group "group" {
    task "report" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "note $NOMAD_META_customer-$(<local/order)"]
      }

      dispatch_payload {
        file = "order"
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
