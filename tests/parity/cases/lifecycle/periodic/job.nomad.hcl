variable "zone" {
  default = "UTC"
}

variable "enabled" {
  default = true
}

job "lifecycle-periodic" {
  type = "batch"

  periodic {
    crons     = ["0 12 1 7 * 2090", "30 6 1 1 * 2090"]
    time_zone = var.zone
    enabled   = var.enabled
  }

  task "main" {
    driver = "raw_exec"

    config {
      command = "/bin/true"
    }
  }
}
