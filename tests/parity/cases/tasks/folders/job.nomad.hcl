locals {
  groups = {
    raw_exec         = { driver = "raw_exec", user = "", secrets = 0 }
    raw_exec-as-user = { driver = "raw_exec", user = "daemon", secrets = 3 }
    exec             = { driver = "exec", user = "", secrets = 0 }
    exec-as-user     = { driver = "exec", user = "daemon", secrets = 3 }
  }

  script = <<-EOT
    cd $NOMAD_TASK_DIR/..
    exec > $NOMAD_ALLOC_DIR/findings
    for path in . local secrets private tmp $NOMAD_ALLOC_DIR $NOMAD_ALLOC_DIR/data $NOMAD_ALLOC_DIR/tmp $NOMAD_ALLOC_DIR/logs; do
      touch $path/.probe 2> /dev/null && echo "writes $path" || echo "cannot write $path"
    done
    cp /bin/true secrets/true
    secrets/true 2> /dev/null && echo "runs from secrets" || echo "cannot run from secrets"
    exec sleep 600
  EOT
}

job "tasks-folders" {
  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      task "main" {
        driver = group.value.driver
        user   = group.value.user

        config {
          command = "/bin/sh"
          args    = ["-c", local.script]
        }

        resources {
          secrets = group.value.secrets
        }
      }
    }
  }
}
