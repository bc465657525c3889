locals {
  ports = { http = 80, admin = 0 }
  groups = {
    web = { count = 2, tasks = ["nginx", "logs"] }
    api = { count = 1, tasks = ["app"] }
  }
}

job "dynamic" {
  dynamic "constraint" {
    for_each = ["a", "b"]
    content {
      attribute = "${meta.slot}"
      value     = "${constraint.key}:${constraint.value}"
    }
  }
  dynamic "meta" {
    for_each = [true]
    content {
      generated = meta.value
    }
  }
  dynamic "periodic" {
    for_each = []
    content {
      cron = "@daily"
    }
  }

  group "before" {
    network {
      port "first" {}
      dynamic "port" {
        for_each = local.ports
        labels   = [port.key]
        content {
          static = port.value
        }
      }
      port "last" {}
    }
    dynamic "volume" {
      for_each = setunion(["z", "y"])
      iterator = v
      labels   = ["vol-${v.key}"]
      content {
        source = v.value
      }
    }
  }

  dynamic "group" {
    for_each = local.groups
    iterator = g
    labels   = [g.key]
    content {
      count = g.value.count
      dynamic "vault" {
        for_each = g.key == "api" ? [1] : []
        content {
          role = g.key
        }
      }
      dynamic "task" {
        for_each = g.value.tasks
        labels   = ["${g.key}-${task.value}"]
        content {
          leader = task.key == 0
          env    = { NAME = task.value }
          config {
            command = "/bin/${task.value}"
            labels {
              group = g.key
              node  = "${node.unique.name}"
            }
          }
        }
      }
    }
  }

  group "after" {}
}
