job "web.v1" {
  meta {
    team-name = "blue"
    unlisted  = "hidden"
  }

  group "front" {
    ephemeral_disk {
      size = 200
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }

      resources {
        cpu    = 150
        memory = 64
      }
    }
  }
}
