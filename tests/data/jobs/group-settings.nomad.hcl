# The blocks of a group, apart from networks, services and placement.
job "groups" {
  group "full" {
    count          = 3
    shutdown_delay = "7s"

    meta {
      tier = "data"
    }
    consul {
      namespace = "apps"
      cluster   = "second"
      partition = "east"
    }
    ephemeral_disk {
      size    = 1024
      sticky  = true
      migrate = true
    }
    disconnect {
      lost_after = "6h"
      replace    = false
      reconcile  = "keep_original"
    }
    volume "certs" {
      type      = "host"
      source    = "ca-bundle"
      read_only = true
      sticky    = true
    }
    volume "data" {
      type            = "csi"
      source          = "pg"
      access_mode     = "single-node-writer"
      attachment_mode = "file-system"
      per_alloc       = true
      mount_options {
        fs_type     = "xfs"
        mount_flags = ["noatime", "nodev"]
      }
    }
    task "db" {
      volume_mount {
        volume           = "data"
        destination      = "/var/lib/db"
        read_only        = true
        propagation_mode = "host-to-task"
        selinux_label    = "Z"
      }
      volume_mount {
        volume      = "certs"
        destination = "/etc/ssl"
      }
    }
  }

  group "off" {
    count = 0
    disconnect {
      stop_on_client_after = "90s"
    }
    ephemeral_disk {
      sticky = true
    }
  }
}
