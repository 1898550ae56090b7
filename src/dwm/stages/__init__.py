"""Stages. Each module has a `Job`, its settings, and `run(job, root, out)`, which fills `out`.

Paths in a job are relative to `root`. No stage reads params.yaml, or knows about DVC.
"""
