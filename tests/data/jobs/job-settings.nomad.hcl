# Every attribute and descriptive block of a job.
job "label" {
  id          = "shop"
  name        = "Web shop"
  region      = "north"
  namespace   = "retail"
  type        = "service"
  priority    = 70
  all_at_once = true
  datacenters = ["fra", "ams-*"]
  node_pool   = "general"

  meta {
    owner = "checkout"
  }

  ui {
    description = "The **shop** front"
    link {
      label = "Runbook"
      url   = "https://example.com/runbook"
    }
    link {
      url = "https://example.com/source"
    }
  }

  multiregion {
    strategy {
      max_parallel = 1
      on_failure   = "fail_all"
    }
    region "north" {
      count       = 2
      datacenters = ["osl"]
      node_pool   = "cold"
      meta {
        climate = "cold"
      }
    }
    region "south" {}
  }

  group "web" {
    task "server" {
      driver = "raw_exec"
    }
  }
}
