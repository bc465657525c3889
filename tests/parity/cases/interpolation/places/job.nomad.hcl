job "interpolation-places" {
  meta {
    level = "job"
    outer = "${node.datacenter}"
  }

  group "group" {
    meta {
      level = "group"
    }

    network {
      port "http" {}
    }

    task "main" {
      driver = "raw_exec"

      meta = {
        level                 = "task"
        port                  = "${NOMAD_PORT_http}"
        folder                = "${NOMAD_TASK_DIR}"
        "in_$${NOMAD_REGION}" = "a key"
      }

      env = {
        SHELL_FOLDER            = "/bin"
        P_LEVEL                 = "${NOMAD_META_level}"
        P_OUTER                 = "${NOMAD_META_outer}"
        P_ADDRESS               = "${NOMAD_ADDR_http}"
        P_ESCAPED_ONCE          = "$${NOMAD_DC}"
        P_ESCAPED_TWICE         = "$$${NOMAD_DC}"
        "P_$${node.datacenter}" = "a name"
        "P-a.b"                 = "a name"
        NOMAD_META_folder       = "mine"
      }

      service {
        provider = "nomad"
        name     = "${JOB}-${TASKGROUP}-${TASK}-${NOMAD_META_level}"
        address  = "${P_LEVEL}.${node.datacenter}.test"
        tags     = ["${NOMAD_PORT_http}", "${JOB}", "${FROM_FILE}"]
      }

      template {
        destination = "local/${P_LEVEL}-${attr.kernel.name}-${absent}"
        data        = "FROM_FILE=file"
        env         = true
      }

      config {
        command = "${SHELL_FOLDER}/sh"
        args = [
          "-c", "cat /proc/$$/environ > local/env; echo \"$*\" > local/arguments; exec sleep 600",
          "sh", "${P_LEVEL}", "$${P_LEVEL}", "$$${P_LEVEL}", "${NOMAD_HOST_PORT_http}",
        ]
      }
    }
  }
}
