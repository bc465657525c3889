job "cli-restart" {
  update {
    max_parallel = 0
  }

  group "web" {
    count = 2

    dynamic "task" {
      for_each = { setup = "true", main = "sleep 900", helper = "sleep 900" }
      labels   = [task.key]

      content {
        driver = "raw_exec"

        config {
          command = "/bin/sh"
          args    = ["-c", "echo >>local/starts; exec ${task.value}"]
        }

        dynamic "lifecycle" {
          for_each = task.key == "setup" ? ["prestart"] : []

          content {
            hook = lifecycle.value
          }
        }
      }
    }
  }

  group "db" {
    task "store" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", "echo >>local/starts; exec sleep 900"]
      }
    }
  }
}
