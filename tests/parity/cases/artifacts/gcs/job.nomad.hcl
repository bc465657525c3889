locals {
  here = "gcs::https://www.googleapis.com/storage/v1/bucket"

  groups = {
    object       = { source = "${local.here}/app.txt" }
    as-file      = { source = "${local.here}/app.txt", mode = "file" }
    odd-name     = { source = "${local.here}/a b+c.txt" }
    archive      = { source = "${local.here}/app.tgz" }
    folder       = { source = "${local.here}/site" }
    as-folder    = { source = "${local.here}/site/css", mode = "dir" }
    generation   = { source = "${local.here}/app.txt#1" }
    checksum     = { source = "${local.here}/app.txt?checksum=md5:${md5("second")}" }
    bad-checksum = { source = "${local.here}/app.txt?checksum=md5:${md5("")}" }
    missing      = { source = "${local.here}/none" }
    bare         = { source = "www.googleapis.com/storage/v1/bucket/app.txt" }
    scheme       = { source = "gcs://www.googleapis.com/storage/v1/bucket/app.txt" }
    other-host   = { source = "gcs::http://127.0.0.1:18102/storage/v1/bucket/app.txt" }
  }
}

job "artifacts-gcs" {
  type = "batch"

  reschedule {
    attempts  = 0
    unlimited = false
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

        config {
          command = "/bin/true"
        }

        artifact {
          source      = group.value.source
          destination = try(group.value.to, "local/got")
          mode        = try(group.value.mode, "any")
        }
      }
    }
  }
}
