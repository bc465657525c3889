"""Every case. Scenes that leave the cluster changed come last."""

from routing.scenes import (
    access, bodies, histories, job_sets, large_jobs, nodes, placement, reads, records,
    scaling_policies, tasks, whole
)

SCENES = [scene
          for module in (reads, bodies, placement, large_jobs, histories, scaling_policies,
                         job_sets, tasks, records, access, nodes, whole)
          for scene in module.SCENES]
