job "agent" {
  type = "system"
  name = "Node agent"
  group "defaults" {
    task "t" {
      service {}
    }
  }
  group "rolling" {
    update {
      max_parallel = 2
      stagger      = "1m"
    }
  }
}
