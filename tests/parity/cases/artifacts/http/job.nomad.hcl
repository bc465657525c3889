variable "web" {
  default = "http://127.0.0.1"
}

variable "untrusted" {
  default = "https://127.0.0.1"
}

locals {
  groups = {
    file           = { source = "app.txt" }
    as-file        = { source = "app.txt", mode = "file" }
    as-folder      = { source = "app.txt", mode = "dir" }
    renamed        = { source = "app.txt?filename=other" }
    redirected     = { source = "moved" }
    missing        = { source = "none" }
    interpolated   = { source = "$${NOMAD_META_file}", to = "local/$${NOMAD_TASK_NAME}" }
    tar            = { source = "app.tgz" }
    tar-part       = { source = "app.tgz//b*" }
    tar-kept       = { source = "app.tgz?archive=false&filename=kept", mode = "file", to = "kept" }
    tar-as-file    = { source = "app.tgz", mode = "file" }
    tar-with-link  = { source = "links.tar" }
    zip            = { source = "app.zip" }
    zip-by-query   = { source = "download?archive=zip" }
    gzip           = { source = "app.txt.gz" }
    gzip-as-file   = { source = "app.txt.gz", mode = "file" }
    checksum       = { source = "app.txt?checksum=sha256:${sha256("text")}" }
    bare-checksum  = { source = "app.txt?checksum=${md5("text")}" }
    listed-sum     = { source = "app.txt?checksum=file:${var.web}/SUMS" }
    bad-checksum   = { source = "app.txt?checksum=sha256:${sha256("")}" }
    chown          = { source = "app.tgz", chown = true, user = "daemon" }
    no-chown       = { source = "app.tgz", user = "daemon" }
    insecure       = { source = "app.txt", from = var.untrusted, insecure = true }
    not-insecure   = { source = "app.txt", from = var.untrusted }
    git            = { source = "app.git", from = "git::${var.web}" }
    git-ref        = { source = "app.git?ref=v1&depth=1", from = "git::${var.web}" }
    git-part       = { source = "app.git//docs", from = "git::${var.web}" }
  }
}

job "artifacts-http" {
  type = "batch"

  meta {
    file = "app.txt"
  }

  reschedule {
    attempts  = 0
    unlimited = false
  }

  group "blocks" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      artifact {
        source = "${var.web}/guarded?a=1"

        options {
          filename = "$${NOMAD_META_file}"
          b        = "2"
        }

        headers {
          X-Token = "$${NOMAD_META_file}"
        }
      }
    }
  }

  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      restart {
        attempts = 0
        mode     = "fail"
      }

      task "main" {
        driver = "raw_exec"
        user   = try(group.value.user, "")

        config {
          command = "/bin/true"
        }

        artifact {
          source      = "${try(group.value.from, var.web)}/${group.value.source}"
          destination = try(group.value.to, "local/got")
          mode        = try(group.value.mode, "any")
          insecure    = try(group.value.insecure, false)
          chown       = try(group.value.chown, false)
        }
      }
    }
  }
}
