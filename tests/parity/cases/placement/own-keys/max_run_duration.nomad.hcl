job "placement-own-keys" {
  type = "batch"

  group "group" {
    max_run_duration = "1m"

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }
}
