job "identity-blocks-env" {
  group "group" {
    task "main" {
      driver = "raw_exec"

      secret "db" {
        provider = "nomad"
        path     = "db"

        env {
          REGION = "north"
        }
      }

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }
}
