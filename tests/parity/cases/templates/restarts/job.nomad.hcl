job "templates-restarts" {
  type = "batch"

  dynamic "group" {
    for_each = { kept = false, rendered = true }
    labels   = [group.key]

    content {
      restart {
        attempts         = 1
        delay            = "10ms"
        mode             = "fail"
        render_templates = group.value
      }

      task "main" {
        driver = "raw_exec"

        template {
          destination = "local/edited"
          data        = "rendered"
        }

        template {
          destination = "local/edited.env"
          data        = "VALUE=rendered"
          env         = true
        }

        template {
          destination = "local/deleted"
          data        = "rendered"
        }

        config {
          command = "/bin/sh"
          args = ["-c", <<-EOT
            cd local
            if [ -e ran ]; then
              echo "$(cat edited)|$VALUE|$(cat deleted)" > seen
              exit 0
            fi
            echo edited > edited
            echo VALUE=edited > edited.env
            rm deleted
            touch ran
            exit 1
          EOT
          ]
        }
      }
    }
  }
}
