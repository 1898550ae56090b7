"""From params.yaml to stages: their specs, their cost, running them, and staleness."""
