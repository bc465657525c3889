job "tasks-environment" {
  id     = "tasks-environment"
  name   = "Environment"
  region = "global"
  type   = "batch"

  meta {
    of_job     = "job"
    overridden = "job"
  }

  dynamic "group" {
    for_each = { raw_exec = 18201, exec = 18202 }
    labels   = [group.key]

    content {
      meta = {
        of_group   = "group"
        overridden = "group"
        "odd-key"  = "dash"
        "odd.key2" = "dot"
      }

      network {
        mode = "host"

        port "http" {}
        port "odd-label" {}

        port "fixed" {
          static = group.value
        }

        port "mapped" {
          to = 8080
        }

        port "same" {
          to = -1
        }
      }

      task "main" {
        driver = group.key

        meta {
          overridden = "task"
          of_node    = "${meta.rack}"
        }

        env = {
          PLAIN      = "two words"
          EMPTY      = ""
          NUMBER     = 1.5
          LINES      = "one\ntwo"
          "odd-name" = "dash"
          "odd.name" = "dot"
          LC_ALL     = "POSIX"
          NODE       = "${node.unique.name} ${node.datacenter} ${node.region} ${node.class} ${node.pool}"
          NODE_ID    = "${node.unique.id}"
          ATTRIBUTES = "${attr.kernel.name} ${attr.unique.hostname} ${meta.rack}"
          OWN        = "${NOMAD_TASK_DIR} ${NOMAD_PORT_http} ${NOMAD_META_of_job}"
          INHERITED  = "$${FROM_AGENT}"
          UNKNOWN    = "$${UNKNOWN_NAME} $${meta.none}"
        }

        config {
          command = "/bin/env"
          args    = ["-0"]
        }

        resources {
          cpu    = 123
          memory = 45
        }
      }
    }
  }

  group "older-network" {
    task "main" {
      driver = "raw_exec"

      config {
        command        = "/bin/env"
        args           = ["-0"]
        denied_envvars = ["PRIVATE_*"]
      }

      resources {
        network {
          mbits = 1

          port "own" {}
        }
      }
    }

    task "other-task" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      resources {
        network {
          port "theirs" {}
        }
      }
    }
  }
}
