job "tenant" {
  namespace = "team"

  constraint {
    attribute = "${node.unique.name}"
    value     = "one"
  }

  update {
    max_parallel = 0
  }

  group "group" {
    toleration {
      key      = "reserved"
      operator = "Exists"
    }

    task "tenant" {
      driver = "raw_exec"

      config {
        command = "/bin/bash"
        args    = ["-c", "serve"]
      }

      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}
