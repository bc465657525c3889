job "identity-tokens-dispatched" {
  type = "batch"

  parameterized {}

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
