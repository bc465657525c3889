job "parent" {
  type = "batch"

  parameterized {}

  group "web" {
    task "main" {
      driver       = "raw_exec"
      kill_timeout = "30s"

      identity {
        file = true
      }

      config {
        command = "/bin/sh"
        args = [
          "-c", <<-SCRIPT
            trap 'echo stopping > local/state' INT TERM
            echo started > local/state
            until test -e local/leave; do sleep 0.1; done
          SCRIPT
        ]
      }
    }
  }
}
