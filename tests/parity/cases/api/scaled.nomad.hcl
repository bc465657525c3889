variable "max" {
  default = 4
}

job "scaled" {
  update {
    max_parallel = 0
  }

  group "web" {
    scaling {
      enabled = true
      min     = 1
      max     = var.max
      type    = "horizontal"

      policy {
        cooldown = "1m"

        check "load" {
          source = "nomad-apm"
          query  = "avg_cpu"

          strategy "target-value" {
            target = 70
          }
        }
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["900"]
      }
    }
  }
}
