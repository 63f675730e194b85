#!/usr/bin/env bash
# What test.sh runs inside its Debian root.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8 HOME=/root

expect() {
  if [[ $2 != "$3" ]]; then
    echo "$1 is '$2', not '$3'" >&2
    exit 1
  fi
}

unit_value() {
  sed -n "s/^$1=//p" /lib/systemd/system/hermod.service
}

# Runs the unit's command as the unit's user, on a free port.
start() {
  local command user
  read -ra command <<<"$(unit_value ExecStart)"
  user=$(unit_value User)
  : >/server.log
  HERMOD_LISTEN=127.0.0.1:0 setpriv --reuid "$user" --regid "$user" --clear-groups \
    "${command[@]}" 2>/server.log &
  server=$!
  until HERMOD_URL=$(grep -o 'http://[0-9.:]*' /server.log); do
    kill -0 "$server" || { cat /server.log && exit 1; }
    sleep 0.1
  done
  export HERMOD_URL
}

stop() {
  kill "$server"
  wait "$server"
}

answer() {
  hermod sql --format csv "$1" | tail -n +2
}

apt-get update -qq
apt-get install -qq -y --no-install-recommends /hermod.deb >/dev/null
expect "The configuration's owner" "$(stat -c '%U:%G %a' /etc/hermod/hermod.toml)" "root:hermod 640"
test -L /etc/systemd/system/multi-user.target.wants/hermod.service

start
hermod load --timezone Europe/Berlin logs - <<'ROWS'
{"ts": "2026-03-01 13:00:00", "message": "connection refused"}
{"ts": "2026-03-01 13:00:01", "message": "all is well"}
ROWS
stop
hermod check --data /var/lib/hermod

apt-get install -qq -y --reinstall /hermod.deb >/dev/null
start
expect "The match" "$(answer "SELECT ts FROM logs WHERE match('refused')")" 2026-03-01T12:00:00Z
stop

apt-get purge -qq -y hermod >/dev/null
expect "What a purge leaves in /etc" "$(find /etc -name '*hermod*')" ""
expect "The data after a purge" "$(find /var/lib/hermod -maxdepth 0 ! -empty)" /var/lib/hermod
echo "The package works"
