job "networks" {
  group "bridge" {
    network {
      mode     = "bridge"
      hostname = "web-${NOMAD_ALLOC_INDEX}"
      port "http" {
        to = 8080
      }
      port "https" {
        static           = 443
        to               = 8443
        host_network     = "public"
        ignore_collision = true
      }
      port "same" {
        to = -1
      }
      port "zero" {
        static = 0
      }
      port "Bare-Name" {}
      dns {
        servers  = ["192.0.2.53", "${attr.unique.network.ip-address}"]
        searches = ["example.com"]
        options  = ["ndots:2"]
      }
    }
  }

  group "two" {
    network {
      mode = "cni/overlay"
      cni {
        args = {
          "a.b" = "c"
          mtu   = 1400
        }
      }
    }
    network {
      port "admin" { static = 9000 }
    }
  }
}
