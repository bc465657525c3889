variable "web" {
  default = "http://127.0.0.1"
}

# The first version leaves files behind, and the second fetches an artifact over them.
variable "fetches" {
  default = true
}

locals {
  groups = {
    file-over-longer-file    = { left = "echo old and longer > app.txt", source = "app.txt" }
    file-over-shorter-file   = { left = "printf o > app.txt", source = "app.txt" }
    file-over-private-file   = { left = "printf o > app.txt; chmod 500 app.txt", source = "app.txt" }
    file-over-folder         = { left = "mkdir app.txt; echo old > app.txt/a", source = "app.txt" }
    file-over-empty-folder   = { left = "mkdir app.txt", source = "app.txt" }
    file-over-link           = { left = "printf o > target; ln -s target app.txt", source = "app.txt" }
    file-beside-link         = { left = "printf o > target; ln -s target link", source = "app.txt" }
    file-below-file          = { left = "echo old > to", source = "app.txt", to = "to" }
    named-over-file          = { left = "printf o > to", source = "app.txt", to = "to", mode = "file" }
    named-over-folder        = { left = "mkdir to; echo old > to/a", source = "app.txt", to = "to", mode = "file" }
    archive-over-files       = { left = "mkdir bin; echo old and longer > bin/app; echo old > bin/kept", source = "app.tgz" }
    archive-over-private     = { left = "echo old > notes; chmod 400 notes", source = "app.tgz" }
    archive-file-over-folder = { left = "mkdir notes; echo old > notes/a", source = "app.tgz" }
    archive-folder-over-file = { left = "echo old > bin", source = "app.tgz" }
    archive-file-over-link   = { left = "echo old > target; ln -s target notes", source = "app.tgz" }
    archive-folder-over-link = { left = "mkdir real; ln -s real bin", source = "app.tgz" }
    archive-below-file       = { left = "echo old > to", source = "app.tgz", to = "to" }
    part-over-folder         = { left = "mkdir to; echo old > to/a", source = "app.tgz//bin", to = "to" }
    part-over-file           = { left = "echo old > to", source = "app.tgz//bin", to = "to" }
    clone-over-folder        = { left = "mkdir to; echo old > to/a", source = "app.git", to = "to", by = "git::" }
    clone-over-clone         = { left = "git clone -q -b old ${var.web}/app.git to; echo old > to/a", source = "app.git", to = "to", by = "git::" }
    clone-ref-over-clone     = { left = "git clone -q -b old ${var.web}/app.git to; echo old > to/a", source = "app.git?ref=main", to = "to", by = "git::" }
  }
}

job "artifacts-sticky" {
  update {
    max_parallel = 0
  }

  reschedule {
    attempts  = 0
    unlimited = false
  }

  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      ephemeral_disk {
        sticky = true
      }

      restart {
        attempts = 0
        mode     = "fail"
      }

      task "main" {
        driver = "raw_exec"

        config {
          command = "/bin/sh"
          args    = ["-c", "cd local; ${var.fetches ? ":" : group.value.left}; echo ready; exec sleep 600"]
        }

        dynamic "artifact" {
          for_each = var.fetches ? [group.value] : []

          content {
            source      = "${try(artifact.value.by, "")}${var.web}/${artifact.value.source}"
            destination = "local/${try(artifact.value.to, "")}"
            mode        = try(artifact.value.mode, "any")
          }
        }
      }
    }
  }
}
