datacenter = ""
region     = ""

client {
  node_class      = ""
  node_pool       = ""
  memory_total_mb = 0

  reserved {
    memory = 0
    disk   = 10
  }

  meta {
    replaced = "second"
  }
}
