locals {
  commands = {
    on-path      = ["echo", "found"]
    in-local     = ["tool"]
    relative     = ["local/tool"]
    interpolated = ["${NOMAD_TASK_DIR}/tool"]
    missing      = ["no-such-program"]
    arguments    = ["printf", "[%s]", "", "two words", "$HOME", "*", "${NOMAD_TASK_NAME}", "${attr.kernel.name}", "$${GREETING}"]
    exit-code    = ["sh", "-c", "exit 7"]
    input        = ["cat"]
    by-name      = ["sh", "-c", "echo out > /dev/stdout"]
  }
}

job "tasks-commands" {
  type = "batch"

  reschedule {
    attempts = 0
  }

  dynamic "group" {
    for_each = setproduct(["raw_exec", "exec"], keys(local.commands))
    labels   = ["${group.value[0]}-${group.value[1]}"]

    content {
      restart {
        attempts = 0
        mode     = "fail"
      }

      task "main" {
        driver = group.value[0]

        env {
          GREETING = "hello"
        }

        config {
          command = local.commands[group.value[1]][0]
          args    = slice(local.commands[group.value[1]], 1, length(local.commands[group.value[1]]))
        }

        template {
          destination = "local/tool"
          data        = "#!/bin/sh\necho ran as $0\n"
        }
      }
    }
  }
}
