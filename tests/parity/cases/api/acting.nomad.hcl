job "acting" {
  update {
    max_parallel = 0
  }

  group "web" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["900"]
      }

      env {
        GREETING = "hello"
      }

      action "greet" {
        command = "/bin/sh"
        args    = ["-c", "echo $GREETING $NOMAD_TASK_NAME; echo trouble >&2; exit 3"]
      }

      action "literal" {
        command = "/bin/echo"
        args    = ["${NOMAD_ALLOC_INDEX}"]
      }

      action "copy" {
        command = "/bin/cat"
      }
    }
  }
}
