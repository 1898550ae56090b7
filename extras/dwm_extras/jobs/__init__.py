"""The extras' kinds of job, each in a module of its own, as in `dwm.jobs`."""
