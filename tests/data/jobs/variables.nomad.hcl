variable "datacenters" {
  type        = list(string)
  description = "Where to run"
  default     = ["fra", 2]
}

variable "count" {
  type    = number
  default = "3"
  validation {
    condition     = var.count > 0
    error_message = "The count must be positive."
  }
  validation {
    condition     = contains([1, 3, 5], var.count)
    error_message = "The count must be odd."
  }
}

variable "debug" {
  type    = bool
  default = "true"
}

variable "tags" {
  type    = set(string)
  default = ["b", "a", "b"]
}

variable "env" {
  type    = map(string)
  default = { A = 1, B = true }
}

variable "size" {
  type    = object({ cpu = number, names = list(string) })
  default = { cpu = "200", names = [1], dropped = true }
}

variable "pair" {
  type    = tuple([string, number])
  default = [1, "2"]
}

variable "anything" {
  default = { a = [1, "b"] }
}

variable "unset" {
  type    = string
  default = null
}

variable untyped {
  default = 1 + 1
}

variables {
  image = "app"
  grace = "20s"
}

locals {
  reference = "${local.name}:${var.untyped}"
  name      = upper(var.image)
}

job "variables" {
  datacenters = var.datacenters
  namespace   = var.unset

  meta {
    all   = jsonencode(var)
    late  = local.late
    index = var["image"]
    keys  = length(var.env)
  }

  group "g" {
    count = var.count
    task "t" {
      kill_timeout = var.grace
      env          = var.env
      config {
        image = local.reference
        debug = var.debug
        tags  = var.tags
        map   = var.env
        size  = var.size
        pair  = var.pair
      }
      resources {
        cpu = var.size.cpu
      }
    }
  }
}

locals {
  late = "${local.reference} on ${node.unique.name}"
}
