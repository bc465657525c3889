job "templates-block" {
  type = "batch"

  group "group" {
    restart {
      attempts = 0
    }

    task "first" {
      driver = "raw_exec"

      lifecycle {
        hook = "prestart"
      }

      template {
        destination     = "${NOMAD_ALLOC_DIR}/source.in"
        data            = "[[ env \"NOMAD_TASK_NAME\" ]] and {{ env \"NOMAD_TASK_NAME\" }}"
        left_delimiter  = "[["
        right_delimiter = "]]"
      }

      config {
        command = "/bin/true"
      }
    }

    task "main" {
      driver = "raw_exec"

      env {
        FOLDER = "named"
      }

      template {
        destination = "local/plain"
        data        = "no newline, and $${NOMAD_TASK_NAME} as written"
      }

      template {
        destination = "local/empty"
        data        = "{{/* Nothing. */}}"
      }

      template {
        destination = "local/from-source"
        source      = "${NOMAD_ALLOC_DIR}/source.in"
      }

      template {
        destination = "local/from-relative-source"
        source      = "../alloc/source.in"
      }

      template {
        destination = "local/deep/er/script"
        data        = "#!/bin/sh\n"
        perms       = "755"
      }

      template {
        destination = "local/private"
        data        = "text"
        perms       = "0400"
        uid         = 1234
        gid         = 5678
      }

      template {
        destination = "local/open"
        data        = "text"
        perms       = "666"
        uid         = 1234
      }

      template {
        destination = "local/${FOLDER}/${node.datacenter}"
        data        = "text"
        gid         = 5678
      }

      template {
        destination = "${NOMAD_SECRETS_DIR}/values.env"
        data        = "FROM_FILE={{ env \"FOLDER\" }}"
        env         = true
      }

      template {
        destination = "/local/absolute"
        data        = "text"
      }

      template {
        destination = "beside"
        data        = "text"
      }

      template {
        destination          = "../alloc/data/shared"
        data                 = "{{ (parseJSON `{\"a\": 1}`).a }}"
        error_on_missing_key = true
      }

      config {
        command = "/bin/sh"
        args    = ["-c", "echo $FROM_FILE > local/env; cp -p secrets/values.env local/secret"]
      }
    }
  }
}
