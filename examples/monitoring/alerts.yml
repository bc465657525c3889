# For one cluster, scraped as the job "drover". No rule on the cluster keeps the label `instance`,
# so a change of leader neither ends an alert nor starts its wait again.

groups:
  - name: drover-outages
    rules:
      - alert: DroverHasNoLeader
        expr: absent(drover_leader == 1)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No server leads. Tasks run on, but nothing is placed or replaced.
          next: Ask each server for /v1/agent/health.

      - alert: DroverZoneIsHeld
        expr: max by (zone) (drover_zone_held) == 1
        for: 2m
        labels: {severity: page}
        annotations:
          summary: So much of {{ $labels.zone }} is unhealthy that its work is not being replaced.
          next: drover zone status

      - alert: DroverRestoreIsHeld
        expr: max(drover_held_after_restore) == 1
        for: 10m
        labels: {severity: page}
        annotations:
          summary: A restore is still on hold.
          next: drover operator snapshot status

      - alert: DroverCommitsAreSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(drover_commit_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: More than one commit in a hundred takes over a second.
          next: Look at the leader's disk, or at etcd's.

      # With ACLs, a node that has no server refuses the scrape too.
      - alert: DroverAgentIsAway
        expr: up{job="drover"} == 0 or drover_node_connected == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped, or can reach no server."
          next: Ask it for /v1/agent/health.

  - name: drover-work
    rules:
      - alert: DroverWorkCannotBePlaced
        expr: max by (reason) (drover_waiting{reason=~"no-capacity|constraint|gang"}) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Work has waited 15 minutes for {{ $labels.reason }}.
          next: Open /ui/, or ask drover why.

      - alert: DroverHasGivenUp
        expr: max(drover_waiting{reason="failed"}) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Work has failed, and will not be tried again without a user.
          next: Open /ui/, or ask drover why.

      - alert: DroverBudgetBlocksAMove
        expr: max(drover_waiting{reason="budget"}) > 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Disruption budgets have held up a drain or an update for 30 minutes.
          next: Open /ui/, or ask drover why.

      - alert: DroverTasksKeepRestarting
        expr: sum(increase(drover_task_restarts_total[15m])) > 10
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Tasks keep failing and starting again.
          next: Open /ui/ for the latest failure of each job.

      - alert: DroverIsNearlyFull
        expr: >
          max(drover_capacity_memory_bytes{part="allotted"})
          / max(drover_capacity_memory_bytes{part="total"}) > 0.9
          or max(drover_capacity_cpu_hertz{part="allotted"})
          / max(drover_capacity_cpu_hertz{part="total"}) > 0.9
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Over 90% of the memory or the CPU is allotted.
          next: See what a failure would leave unplaced, with drover simulate.

  - name: drover-stops
    rules:
      - alert: DroverTasksWereKilled
        expr: sum(increase(drover_forced_kills_total[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: A task was still running when its grace ran out.
          next: Check its kill_signal and kill_timeout. Its Terminated event has force_killed.

      - alert: DroverBudgetWasOverridden
        expr: sum(increase(drover_budget_overrides_total[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: Work was stopped although its disruption budget had no room.
          next: Look for a drain that was forced, or that met its deadline.

      - alert: DroverWorkWasLost
        expr: sum(increase(drover_outcomes_total{outcome="lost"}[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: Allocations were lost with their node.
          next: drover node status
