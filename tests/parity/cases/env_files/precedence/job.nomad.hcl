job "env-files-precedence" {
  type = "batch"

  group "group" {
    task "main" {
      driver = "raw_exec"

      meta {
        shadowed = "meta"
        refers   = "${ONLY_FILE}"
      }

      env {
        SHADOWED = "block"
        REFERS   = "${ONLY_FILE}"
      }

      template {
        destination = "local/z.env"
        env         = true
        data        = <<-EOT
          SHADOWED=file
          ONLY_FILE=file
          TWICE=first
          LITERAL=$${SHADOWED} $${node.datacenter}
          NOMAD_META_shadowed=file
          NOMAD_TASK_NAME=file
          NOMAD_a/b=file
          PATH=/file:/bin
        EOT
      }

      template {
        destination = "local/a.env"
        env         = true
        data        = <<-EOT
          TWICE=second
          SEEN_BY_TEMPLATE={{ env "SHADOWED" }}|{{ env "ONLY_FILE" }}
        EOT
      }

      config {
        command = "/bin/sh"
        args = [
          "-c", "cat /proc/$$/environ > local/env; echo \"$0\" > local/argument",
          "${SHADOWED}|${ONLY_FILE}|${LITERAL}|${NOMAD_TASK_NAME}",
        ]
      }
    }
  }
}
