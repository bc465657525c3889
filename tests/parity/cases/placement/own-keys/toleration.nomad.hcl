job "placement-own-keys" {
  node_pool = "blue"

  group "group" {
    toleration {
      key      = "spot"
      operator = "Equal"
      value    = "true"
      effect   = "NoExecute"
      duration = "1m"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }
}
