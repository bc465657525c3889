DataCenter = "yard"

client {
  node_class      = "large"
  node_pool       = "north"
  memory_total_mb = 0x1000

  reserved {
    memory = 0100
  }

  meta {
    kept         = "first"
    replaced     = "first"
    Rack.row-2   = "dotted"
    fraction     = 1.50
    hexadecimal  = 0x10
    octal        = 010
    flag         = true
    escapes      = "\x41\101\u0041"
    dollars      = "$${x}"
    inner_quotes = "${attr["x"]}"
    template     = "{{ GetPrivateIP }}"
  }

  options {
    driver.blacklist = "exec"
  }

  host_volume {
    scratch {
      path      = "/tmp"
      read_only = 1
    }
  }
}
