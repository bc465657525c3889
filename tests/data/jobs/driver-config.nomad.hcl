job "config" {
  task "t" {
    driver = "docker"
    config {
      image    = "example/app:1"
      args     = ["-p", 80, true, null, "${NOMAD_PORT_http}"]
      whole    = 2.0
      fraction = 0.5
      negative = -3
      off      = false
      nothing  = null
      blank    = ""
      no_items = []

      # An object literal reads as one block. Deeper or computed objects stay objects.
      labels   = { "a.b" = "c", deep = { d = 1 } }
      no_keys  = {}
      mounts   = [{ type = "bind", options = { ro = true } }]
      computed = merge({ a = 1 }, { b = 2 })
      built    = { for k in ["a"] : k => 1 }
      wrapped  = ({ a = 1 })

      port_map {
        http = 8080
      }
      mount {
        target = "/a"
        volume_options {
          labels = { x = "y" }
          driver_config {
            options {
              size = 1
            }
          }
        }
      }
      mount {
        target = "/b"
      }
      auth {}

      disk "root" {
        size = 10
      }
      disk "root" {
        size = 20
      }
      route "a" "b" {
        via = "c"
      }

      # Not expanded here: this is an ordinary block that happens to be named dynamic.
      dynamic "volume" {
        for_each = ["x", "y"]
        content {
          name = volume.value
        }
      }
    }
  }
}
