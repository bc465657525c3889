locals {
  groups = {
    writable         = {}
    by-the-node      = { source = "closed", volume_read_only = true }
    by-the-volume    = { volume_read_only = true }
    by-the-mount     = { mount_read_only = true }
    relative         = { at = "local/data" }
    interpolated     = { at = "/mnt/${NOMAD_TASK_NAME}" }
    follows-the-host = { propagation = "host-to-task" }
  }
}

job "tasks-volumes" {
  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      volume "data" {
        type      = "host"
        source    = try(group.value.source, "open")
        read_only = try(group.value.volume_read_only, false)
      }

      task "main" {
        driver = "exec"

        config {
          command = "/bin/sh"
          args = ["-c", <<-EOT
            exec > /alloc/findings
            cd ${try(group.value.at, "/data")} && cat hello
            touch ${group.key} 2> /dev/null && echo written || echo refused
            exec sleep 600
          EOT
          ]
        }

        volume_mount {
          volume           = "data"
          destination      = try(group.value.at, "/data")
          read_only        = try(group.value.mount_read_only, false)
          propagation_mode = try(group.value.propagation, "private")
        }
      }
    }
  }
}
