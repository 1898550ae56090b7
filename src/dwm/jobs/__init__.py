"""The work of each job, as a function that fills the folder `out` from other jobs' results.

None of them reads params.yaml or knows about DVC. Each kind has a module of its own, since a
finished job is reused until that module, or something that it uses, changes. Episodes come from
`collect`, in data/collect.py.
"""
