"""What a case imports. Start reading at `runner`."""

from .cluster import SCRATCH, SMALL_ROOT, Cluster
from .normal import environment, shape

__all__ = ["SCRATCH", "SMALL_ROOT", "Cluster", "environment", "shape"]
