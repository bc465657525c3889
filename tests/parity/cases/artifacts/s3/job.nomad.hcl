variable "first_version" {
  default = "1"
}

# Each group has a bucket of its own name, which tells its requests from the others.
locals {
  here = "s3::http://127.0.0.1:18101"

  groups = {
    object        = { source = "${local.here}/object/app.txt" }
    as-file       = { source = "${local.here}/as-file/app.txt", mode = "file" }
    renamed       = { source = "${local.here}/renamed/app.txt?filename=other" }
    odd-key       = { source = "${local.here}/odd-key/a b+c.txt" }
    archive       = { source = "${local.here}/archive/app.tgz" }
    archive-part  = { source = "${local.here}/archive-part/app.tgz//bin" }
    folder        = { source = "${local.here}/folder/site" }
    folder-slash  = { source = "${local.here}/folder-slash/site/" }
    as-folder     = { source = "${local.here}/as-folder/site/css", mode = "dir" }
    missing       = { source = "${local.here}/missing/none" }
    bucket-only   = { source = "${local.here}/bucket-only" }
    version       = { source = "${local.here}/version/app.txt?version=${var.first_version}" }
    checksum      = { source = "${local.here}/checksum/app.txt?checksum=md5:${md5("second")}" }
    bad-checksum  = { source = "${local.here}/bad-checksum/app.txt?checksum=md5:${md5("")}" }
    option-keys   = { source = "${local.here}/option-keys/app.txt", keys = ["JOBKEY"] }
    query-keys    = { source = "${local.here}/query-keys/app.txt?aws_access_key_id=URLKEY&aws_access_key_secret=s&aws_access_token=token&region=us-east-2" }
    path-style    = { source = "s3::https://s3.amazonaws.com/path-style/app.txt" }
    path-dash     = { source = "s3::https://s3-eu-west-1.amazonaws.com/path-dash/app.txt" }
    host-dash     = { source = "s3::https://host-dash.s3-eu-west-1.amazonaws.com/app.txt" }
    host-dot      = { source = "s3::https://host-dot.s3.eu-west-1.amazonaws.com/app.txt" }
    bare-path     = { source = "s3.amazonaws.com/bare-path/app.txt" }
    bare-host     = { source = "bare-host.s3.amazonaws.com/app.txt" }
    bare-dash     = { source = "bare-dash.s3-eu-west-1.amazonaws.com/app.txt" }
    bare-dot      = { source = "bare-dot.s3.eu-west-1.amazonaws.com/app.txt" }
    scheme        = { source = "s3://scheme.s3-eu-west-1.amazonaws.com/app.txt" }
    region-option = { source = "s3.amazonaws.com/region-option/app.txt?region=eu-west-1" }
  }
}

job "artifacts-s3" {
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

          dynamic "options" {
            for_each = try(group.value.keys, [])

            content {
              aws_access_key_id     = options.value
              aws_access_key_secret = "job-secret"
            }
          }
        }
      }
    }
  }
}
