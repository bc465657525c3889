variable "name" {
  default = "lifecycle-periodic-often"
}

variable "prohibit_overlap" {
  default = true
}

job "lifecycle-periodic-often" {
  id   = var.name
  type = "batch"

  periodic {
    cron             = "*/2 * * * * * *"
    prohibit_overlap = var.prohibit_overlap
  }

  task "main" {
    driver = "raw_exec"

    config {
      command = "/bin/sleep"
      args    = ["600"]
    }
  }
}
