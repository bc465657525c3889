# Values whose type is not the field's, and maps written as attributes.
job conversions {
  priority    = "60"
  all_at_once = "true"
  datacenters = [1, true, "dc"]
  region      = null
  meta = {
    "dotted.key" = 1.50
    flag         = false
    colon : "yes"
  }

  group g {
    count          = "2"
    shutdown_delay = 1500
    meta           = { a = 1, b = "" }

    network {
      port http {
        static = "8080"
        to     = 8e1
      }
    }
    restart {
      attempts = null
      delay    = "1.5h"
      interval = "1h2m3s4ms5us6ns"
    }
    ephemeral_disk {
      sticky  = "1"
      migrate = "0"
      size    = 2 * 512
    }

    task attributes {
      user         = 1000
      kill_timeout = 30
      env          = { PORT = 80, "a.b" = true }
      meta         = merge({ a = 1 }, { b = 2 })
      resources {
        cpu    = "250"
        memory = 128.0
      }
      template {
        perms = 0755
        uid   = "33"
        env   = "true"
      }
    }

    task blocks {
      kill_timeout = "0"
      meta         = null
      env {
        BIG       = 12345678901234567890
        RATIO     = 0.25
        DEBUG     = true
        with-dash = "x"
        EMPTY     = ""
      }
    }
  }
}
