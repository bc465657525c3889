job "placement-scores-spread" {
  type      = "batch"
  node_pool = "blue"

  spread {
    attribute = "${node.datacenter}"
    weight    = 25

    target "dc1" {
      percent = 100
    }
  }

  group "group" {
    count = 2

    spread {
      attribute = "${meta.rack}"
      weight    = 75

      target "r1" {
        percent = 50
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }
}
