variable "datacenter" {
  default = "dc1"
}

variable "pool" {
  default = "blue"
}

variable "rack" {
  default = "r1"
}

job "placement-rules-where" {
  datacenters = [var.datacenter]
  node_pool   = var.pool

  constraint {
    attribute = "${meta.rack}"
    value     = var.rack
  }

  group "group" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }
}
