#!/usr/bin/env bash
# Debian's ZooKeeper (libzookeeper-java), alone. It grants session timeouts from 1 s to 60 s.
# shellcheck disable=SC2317  # Functions are called by name.
# shellcheck source=tools/services/common.sh
source "$(dirname "$0")/common.sh"

is_serving() {
  (exec 3<>"/dev/tcp/127.0.0.1/$port" && printf srvr >&3 && timeout 1 grep -q '^Mode:' <&3) 2>/dev/null
}

jars=/usr/share/java
[[ -e $jars/zookeeper.jar ]] || die "run ./dev install libzookeeper-java default-jre-headless"
cat >"$directory/zoo.cfg" <<CONFIG
dataDir=$directory/data
clientPortAddress=127.0.0.1
clientPort=$port
tickTime=500
maxSessionTimeout=60000
maxClientCnxns=0
admin.enableServer=false
4lw.commands.whitelist=srvr
CONFIG
start zookeeper.log java -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
  -Djava.net.preferIPv4Stack=true -Dzookeeper.preAllocSize=1024 \
  -cp "$jars/zookeeper.jar:$jars/slf4j-simple.jar" \
  org.apache.zookeeper.server.ZooKeeperServerMain "$directory/zoo.cfg"
serve "127.0.0.1:$port" is_serving
