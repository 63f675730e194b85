# shellcheck shell=bash
# Installs what the script that sources this runs, once, under the user's cache.
set -euo pipefail

service=$(basename "$0" .sh)
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/hermod/services/$service

die() {
  echo "$service: $*" >&2
  exit 1
}

# conda_create ARGUMENT...: installs packages of conda-forge into the prefix.
conda_create() {
  command -v micromamba >/dev/null ||
    die "this comes from conda-forge, through micromamba, which is not on the PATH. It is one" \
      "program: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

# install_once FUNCTION: the function fills the prefix, unless an earlier run has.
install_once() {
  mkdir -p "$(dirname "$prefix")"
  (
    flock 9
    if [[ ! -e $prefix/installed ]]; then
      rm -rf "$prefix"
      "$1"
      touch "$prefix/installed"
    fi
  ) 9>"$prefix.lock" >&2
}
