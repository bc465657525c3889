job "docker-settings" {
  type = "batch"
  reschedule {
    attempts  = 0
    unlimited = false
  }

  group "plain" {
    task "main" {
      driver = "docker"
      config {
        image   = "localhost/probe:test"
        command = "/probe"
      }
    }
  }

  group "process" {
    task "main" {
      driver       = "docker"
      user         = "1234:5678"
      kill_signal  = "SIGINT"
      kill_timeout = "7s"
      meta {
        word = "meta"
      }
      env {
        LINES = "one\ntwo"
        EMPTY = ""
        PATH  = "/bin:/more"
      }
      config {
        image                     = "localhost/probe:test"
        entrypoint                = ["/probe", "first"]
        command                   = "second"
        args                      = ["two words", "", "${NOMAD_TASK_DIR}", "${NOMAD_META_word}"]
        work_dir                  = "/local"
        init                      = true
        interactive               = true
        tty                       = true
        group_add                 = ["44", "45"]
        runtime                   = "runc"
        container_exists_attempts = 3
        labels {
          plain  = "value"
          filled = "${NOMAD_TASK_NAME}"
        }
        logging {
          type = "json-file"
          config {
            max-size = "5m"
            tag      = "${NOMAD_META_word}"
          }
        }
      }
    }
  }

  # This image has a command, a user, variables, a health check and more of its own.
  group "image-defaults" {
    task "main" {
      driver = "docker"
      config {
        image = "localhost/furnished:test"
      }
    }
  }

  group "image-overridden" {
    task "main" {
      driver = "docker"
      user   = "0"
      env {
        FROM_IMAGE = "job"
      }
      config {
        image = "localhost/furnished:test"
        args  = ["only", "arguments"]
        labels = {
          "from.image" = "job"
        }
        healthchecks {
          disable = true
        }
        logging {
          driver = "local"
        }
      }
    }
  }

  group "ports" {
    network {
      port "mapped" {
        to = 80
      }
      port "same" {}
      port "fixed" {
        static = 18080
        to     = 8080
      }
      port "unlisted" {}
    }
    task "main" {
      driver = "docker"
      config {
        image              = "localhost/probe:test"
        command            = "/probe"
        ports              = ["mapped", "same", "fixed"]
        hostname           = "host-${NOMAD_ALLOC_INDEX}"
        mac_address        = "02:42:ac:11:00:99"
        dns_servers        = ["127.0.0.53"]
        dns_search_domains = ["one.test", "two.test"]
        dns_options        = ["ndots:2"]
        extra_hosts        = ["peer:127.0.0.9"]
      }
    }
  }

  group "port-map" {
    task "main" {
      driver = "docker"
      resources {
        network {
          port "http" {}
          port "unmapped" {}
        }
      }
      config {
        image   = "localhost/probe:test"
        command = "/probe"
        port_map {
          http = 80
        }
      }
    }
  }

  group "own-network" {
    task "main" {
      driver = "docker"
      config {
        image           = "localhost/probe:test"
        command         = "/probe"
        network_mode    = "parity"
        network_aliases = ["alias", "${NOMAD_TASK_NAME}"]
        ipv4_address    = "172.30.0.9"
        ipv6_address    = "fd00:30::9"
      }
    }
  }

  # `privileged` starts only on a machine that has every capability, so only its refusal has a case.
  group "host" {
    network {
      port "http" {}
    }
    task "main" {
      driver = "docker"
      config {
        image        = "localhost/probe:test"
        command      = "/probe"
        network_mode = "host"
        ports        = ["http"]
        pid_mode     = "host"
        ipc_mode     = "host"
        uts_mode     = "host"
        userns_mode  = "host"
        cgroupns     = "private"
      }
    }
  }

  group "rights" {
    task "main" {
      driver = "docker"
      config {
        image           = "localhost/probe:test"
        command         = "/probe"
        network_mode    = "none"
        cap_add         = ["net_raw", "SYS_TIME"]
        cap_drop        = ["chown", "CAP_MKNOD"]
        security_opt    = ["no-new-privileges"]
        readonly_rootfs = true
        sysctl = {
          "net.core.somaxconn" = "333"
        }
      }
    }
  }

  group "few-rights" {
    task "main" {
      driver = "docker"
      config {
        image    = "localhost/probe:test"
        command  = "/probe"
        cap_drop = ["all"]
        cap_add  = ["kill"]
      }
    }
  }

  group "limits" {
    task "main" {
      driver = "docker"
      resources {
        cpu    = 25000
        memory = 64
      }
      config {
        image             = "localhost/probe:test"
        command           = "/probe"
        cpuset_cpus       = "0"
        cpu_hard_limit    = true
        cpu_cfs_period    = 50000
        memory_hard_limit = 128
        shm_size          = 1048576
        pids_limit        = 50
        oom_score_adj     = 200
        ulimit {
          nofile = "512:1024"
          nproc  = "4242"
        }
      }
    }
  }

  group "hard-cpu" {
    task "main" {
      driver = "docker"
      resources {
        cpu = 12500
      }
      config {
        image          = "localhost/probe:test"
        command        = "/probe"
        cpu_hard_limit = true
      }
    }
  }

  group "files" {
    volume "host" {
      type   = "host"
      source = "host"
    }
    task "main" {
      driver = "docker"
      template {
        data        = "text"
        destination = "local/file"
      }
      volume_mount {
        volume      = "host"
        destination = "/host-volume"
        read_only   = true
      }
      config {
        image   = "localhost/probe:test"
        command = "/probe"
        volumes = [
          "local/file:/relative",
          "/run/parity/host:/absolute:ro",
          "local/missing:/made",
        ]
        mount {
          type     = "bind"
          source   = "/run/parity/host"
          target   = "/bound"
          readonly = true
          bind_options {
            propagation = "private"
          }
        }
        mount {
          type   = "tmpfs"
          target = "/memory"
          tmpfs_options {
            size = 100000
            mode = 448
          }
        }
        mount {
          source = "parity-mount"
          target = "/volume"
          volume_options {
            no_copy = true
            labels {
              owner = "job"
            }
            driver_config {
              name = "local"
              options {
                type   = "tmpfs"
                device = "tmpfs"
              }
            }
          }
        }
        mounts = [
          { type = "bind", source = "local", target = "/listed" },
          {
            type         = "bind"
            source       = "/run/parity/host"
            target       = "/listed-bound"
            readonly     = true
            bind_options = { propagation = "private" }
          },
          { type = "tmpfs", target = "/listed-memory", tmpfs_options = { size = 200000 } },
          { source = "parity-listed", target = "/listed-volume", volume_options = { no_copy = true } },
        ]
        devices = [
          { host_path = "/dev/null", container_path = "/dev/other", cgroup_permissions = "r" },
          { host_path = "/dev/zero" },
        ]
      }
    }
  }

  group "named-volume" {
    task "main" {
      driver = "docker"
      config {
        image         = "localhost/probe:test"
        command       = "/probe"
        volume_driver = "local"
        volumes       = ["parity-named:/named"]
      }
    }
  }
}
