"""Every case. Scenes that leave the cluster changed come last."""

from routing.scenes import (
    access, bodies, histories, job_sets, large_jobs, nodes, placement, reads, records,
    scaling_policies, sign_in, tasks, whole
)

SCENES = [scene
          for module in (reads, bodies, placement, large_jobs, histories, scaling_policies,
                         job_sets, tasks, records, access, sign_in, nodes, whole)
          for scene in module.SCENES]
