job "tasks-dispatch" {
  type = "batch"

  parameterized {
    payload       = "required"
    meta_required = ["needed"]
    meta_optional = ["given", "defaulted", "unset"]
  }

  meta {
    defaulted = "by the job"
  }

  group "group" {
    meta {
      given = "by the group"
    }

    task "main" {
      driver = "raw_exec"
      user   = "daemon"

      config {
        command = "/bin/env"
        args    = ["-0"]
      }

      dispatch_payload {
        file = "in/payload"
      }
    }
  }
}
