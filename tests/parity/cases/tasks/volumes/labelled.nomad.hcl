job "tasks-volumes-labelled" {
  group "group" {
    volume "data" {
      type   = "host"
      source = "open"
    }

    task "main" {
      driver = "exec"

      config {
        command = "/bin/true"
      }

      volume_mount {
        volume        = "data"
        destination   = "/data"
        selinux_label = "z"
      }
    }
  }
}
