# shellcheck shell=bash
# What the scripts that start a server for the tests share. Each is run as `NAME.sh DIR PORT`, keeps
# its data and logs in DIR, listens on loopback, prints its URL once it is ready, and ends at SIGTERM.
# shellcheck source=tools/services/install.sh
source "$(dirname "$0")/install.sh"

children=()

(($# == 2)) || die "usage: $0 DIR PORT"
mkdir -p "$1"
directory=$(realpath "$1")
# shellcheck disable=SC2034  # For the script that sources this.
port=$2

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
