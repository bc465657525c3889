job "blocked" {
  group "main" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      resources {
        memory = 900000
      }
    }
  }
}
