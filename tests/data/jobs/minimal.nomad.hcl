job "minimal" {}
