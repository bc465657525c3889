job "sweep" {
  type = "sysbatch"
  parameterized {
    payload       = "required"
    meta_required = ["target"]
    meta_optional = ["depth", "dry"]
  }
  group "g" {
    task "t" {
      dispatch_payload {
        file = "input.json"
      }
    }
  }
}
