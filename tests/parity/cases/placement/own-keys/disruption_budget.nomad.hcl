job "placement-own-keys" {
  node_pool = "blue"

  group "least" {
    disruption_budget {
      min_available = 1
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "most" {
    disruption_budget {
      max_unavailable = "50%"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }
}
