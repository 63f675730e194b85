# shellcheck shell=bash
# What the scripts that start a server for the tests share. Each is run as `NAME.sh DIR PORT`, keeps
# its data and logs in DIR, listens on loopback, prints its URL once it is ready, and ends at SIGTERM.
set -euo pipefail

service=$(basename "$0" .sh)
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/hermod/services/$service
children=()

die() {
  echo "$service: $*" >&2
  exit 1
}

(($# == 2)) || die "usage: $0 DIR PORT"
mkdir -p "$1"
directory=$(realpath "$1")
port=$2

# conda_create ARGUMENT...: installs packages of conda-forge into the prefix.
conda_create() {
  command -v micromamba >/dev/null ||
    die "this server comes from conda-forge, through micromamba, which is not on the PATH. It is" \
      "one program: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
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

# start LOG COMMAND...: runs it until this script ends.
start() {
  "${@:2}" &>"$directory/$1" &
  children+=($!)
}

# wait_until COMMAND...
wait_until() {
  SECONDS=0
  until "$@"; do
    if (($(jobs -rp | wc -l) < ${#children[@]} || SECONDS > 180)); then
      die "it did not start: see the logs in $directory"
    fi
    sleep 0.1
  done
}

# serve URL COMMAND...: prints the URL once the command succeeds, and waits for SIGTERM.
serve() {
  wait_until "${@:2}"
  echo "$1"
  wait -n || true
  die "it ended by itself: see the logs in $directory"
}

trap 'kill "${children[@]}" 2>/dev/null || true; wait' EXIT
trap 'exit 0' TERM INT
