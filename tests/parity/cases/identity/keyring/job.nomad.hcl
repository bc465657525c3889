variable "round" {
  type = string
}

job "identity-keyring" {
  update {
    max_parallel = 0
  }

  group "group" {
    task "main" {
      driver = "raw_exec"

      identity {
        file = true
      }

      env {
        ROUND = var.round
      }

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }
}
