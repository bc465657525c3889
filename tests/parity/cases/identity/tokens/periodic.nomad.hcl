job "identity-tokens-periodic" {
  type = "batch"

  periodic {
    crons = ["0 0 29 2 *"]
  }

  group "group" {
    task "main" {
      driver = "raw_exec"

      identity {
        file = true
      }

      config {
        command = "/bin/cp"
        args    = ["secrets/nomad_token", "local/copy"]
      }
    }
  }
}
