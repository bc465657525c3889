job "parent" {
  type = "batch"

  parameterized {}

  group "main" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }
}
