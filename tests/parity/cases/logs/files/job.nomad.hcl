locals {
  much = "yes 123456789 | head -c 3500000"

  groups = {
    streams   = { script = "printf 'out\\r\\n\\0no end'; echo err >&2" }
    as-user   = { script = "echo out", user = "daemon" }
    restarted = { script = "echo start; [ -e again ] || { touch again; exit 1; }" }
    keeps-one = { script = local.much, files = 1 }
    keeps-two = { script = "${local.much} >&2", files = 2 }
    disabled  = { script = "echo out", disabled = true }
  }
}

job "logs-files" {
  type = "batch"

  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      restart {
        delay = "100ms"
      }

      task "main" {
        driver = "raw_exec"
        user   = try(group.value.user, "")

        config {
          command = "/bin/sh"
          args    = ["-c", group.value.script]
        }

        logs {
          max_files     = try(group.value.files, 10)
          max_file_size = 1
          disabled      = try(group.value.disabled, false)
        }
      }
    }
  }

  group "enabled" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/echo"
        args    = ["out"]
      }

      logs {
        enabled = true
      }
    }
  }
}
