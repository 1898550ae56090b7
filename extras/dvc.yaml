# The extras' study. It takes up the paper's finished jobs, and runs the rest.
# Both params.yaml are plain dependencies, so that `dvc exp show` has the paper's settings alone.
stages:
  records:
    desc: Compact on every task, its parts, clutter, faulty cameras, adaptation and the world's share
    wdir: ..
    cmd: env PYTHONPATH=src:extras python -m dwm run index --params extras/params.yaml
    deps:
      - data/results/provenance.json
      - params.yaml
      - extras/params.yaml
      - requirements.txt
      - plugins
      - src/dwm
      - extras/dwm_extras
    outs:
      - extras/data/results: &in_git {cache: false, persist: true}
      - extras/checkpoints: *in_git

  tables:
    desc: The numbers, tables and figure that the extras' pages cite
    wdir: ..
    cmd: env PYTHONPATH=src:extras python -m dwm extras
    deps:
      - extras/data/results/provenance.json
      - requirements.txt
      - src/dwm
      - extras/dwm_extras
    outs:
      - extras/paper: *in_git
      - extras/figures: *in_git
