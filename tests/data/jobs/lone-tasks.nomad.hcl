# A task directly under the job gets a group of its own, ahead of the written groups.
job "lone" {
  id = "lone-id"
  update {
    max_parallel = 2
  }
  task "first" {
    driver = "raw_exec"
    restart {
      attempts = 9
    }
  }
  group "written" {
    task "inner" {}
  }
  task "second" {
    meta {
      a = "b"
    }
    service {}
  }
}
