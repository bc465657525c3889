"""Every case. Scenes that leave the cluster changed come last."""

from routing.scenes import (
    access, bodies, histories, job_sets, large_jobs, nodes, placement, reads, records, tasks, whole
)

SCENES = [scene
          for module in (reads, bodies, placement, large_jobs, histories, job_sets, tasks, records,
                         access, nodes, whole)
          for scene in module.SCENES]
