job "empty" {
  meta {}
  constraint {}
  affinity {}
  spread {}
  update {}
  migrate {}
  reschedule {}
  periodic {}
  parameterized {}
  multiregion {}
  ui {}

  group "g" {
    meta {}
    consul {}
    disconnect {}
    ephemeral_disk {}
    migrate {}
    reschedule {}
    restart {}
    update {}
    volume "v" {
      mount_options {}
    }
    network {
      dns {}
      cni {}
    }
    service {
      meta {}
      weights {}
      connect {}
      check_restart {}
      check {
        header {}
      }
    }

    task "t" {
      config {}
      env {}
      meta {}
      logs {}
      restart {}
      consul {}
      vault {}
      identity {}
      csi_plugin {}
      dispatch_payload {}
      schedule {}
      volume_mount {}
      secret "s" {}
      resources {
        numa {}
      }
      artifact {
        options {}
        headers {}
      }
      template {}
      template {
        wait {}
        change_script {}
      }
    }
  }

  group "bare" {}
}
