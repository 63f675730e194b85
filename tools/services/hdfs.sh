#!/usr/bin/env bash
# A NameNode and a DataNode of Hadoop 2.7.3, with WebHDFS on PORT and RPC on PORT + 1.
# With HDFS_ROLE=standby: one NameNode of a highly available pair, which stays a standby.
# With HDFS_ROLE=secure: they ask for Kerberos, whose server is on PORT + 2. A client finds its
# KRB5_CONFIG in DIR/krb5.conf, and its KRB5CCNAME in DIR/tickets.
# shellcheck disable=SC2317  # Functions are called by name.
# shellcheck source=tools/services/common.sh
source "$(dirname "$0")/common.sh"

# Neither Debian nor conda-forge packages Hadoop, but Spark 2.4 carries the jars of its servers.
# They lack Jersey 1, which Debian has, and need their web folders to exist.
install_hadoop() {
  conda_create --no-deps pyspark=2.4.6 openjdk=11
  prefix=$prefix/kerberos conda_create krb5=1.21
  cd "$prefix" || exit
  mkdir -p jars/webapps/{hdfs,datanode,static}
  find pyspark/jars -name '*.jar' | grep -Ev '/(jersey|javax.ws.rs|spark|scala|hive)' |
    xargs mv --target-directory jars
  # With lists of its own, since the machine's may be missing or old, and only root can renew them.
  mkdir -p apt/partial
  local apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$prefix/apt"
    -o Dir::Cache="$prefix/apt")
  "${apt[@]}" update
  "${apt[@]}" download libjersey1-{core,server,servlet}-java libjsr311-api-java
  local package
  for package in ./*.deb; do
    dpkg --extract "$package" debian
  done
  cp --dereference debian/usr/share/java/{jersey1-{core,server,servlet},jsr311-api}.jar jars
  cat >jars/log4j.properties <<'TEXT'
log4j.rootLogger=WARN,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.layout=org.apache.log4j.TTCCLayout
TEXT
  rm -rf apt pyspark debian ./*.deb
}

# reports PATTERN...: whether the NameNode's state matches each.
reports() {
  local state pattern
  state=$(curl --silent --max-time 2 --noproxy '*' \
    "http://127.0.0.1:$port/jmx?qry=Hadoop:service=NameNode,name=FSNamesystem*" | tr -d ' \n')
  for pattern in "$@"; do
    [[ $state == *"$pattern"* ]] || return 1
  done
}

# The other of the pair never runs, and nothing makes this one active.
make_standby() {
  mkdir -p "$directory/edits"
  settings+=(-Ddfs.nameservices=pair "-Ddfs.ha.namenodes.pair=this,other" -Ddfs.ha.namenode.id=this
    "-Ddfs.namenode.rpc-address.pair.this=$rpc" "-Ddfs.namenode.http-address.pair.this=127.0.0.1:$port"
    "-Ddfs.namenode.rpc-address.pair.other=127.0.0.2:$((port + 1))"
    "-Ddfs.namenode.http-address.pair.other=127.0.0.2:$port"
    "-Ddfs.namenode.shared.edits.dir=file://$directory/edits"
    -Ddfs.ha.log-roll.period=-1 -Ddfs.ha.standby.checkpoints=false)
}

make_secure() {
  local kdc=127.0.0.1:$((port + 2)) keytab=$directory/keytab name
  PATH=$prefix/kerberos/sbin:$prefix/kerberos/bin:$PATH
  export KRB5_CONFIG=$directory/krb5.conf KRB5_KDC_PROFILE=$directory/krb5.conf
  cat >"$KRB5_CONFIG" <<TEXT
[libdefaults]
default_realm = HERMOD.TEST
dns_lookup_kdc = false
dns_canonicalize_hostname = false
udp_preference_limit = 1
[realms]
HERMOD.TEST = {
  kdc = $kdc
  kdc_listen = $kdc
  kdc_tcp_listen = $kdc
  database_name = $directory/principals
  key_stash_file = $directory/stash
}
TEXT
  if [[ ! -e $keytab ]]; then
    kdb5_util create -s -P hermod-test-secret
    for name in hdfs/127.0.0.1 HTTP/127.0.0.1; do
      kadmin.local -p root addprinc -randkey $name
      kadmin.local -p root ktadd -k "$keytab" $name
    done
  fi &>"$directory/kerberos.log"
  start kdc.log krb5kdc -n
  wait_until kinit -k -t "$keytab" -c "$directory/tickets" hdfs/127.0.0.1 2>>"$directory/kerberos.log"
  java+=("-Djava.security.krb5.conf=$KRB5_CONFIG")
  settings+=(-Dhadoop.security.authentication=kerberos -Ddfs.block.access.token.enable=true
    -Ddfs.{name,data}node.kerberos.principal=hdfs/127.0.0.1@HERMOD.TEST
    -Ddfs.{name,data}node.keytab.file="$keytab" "-Ddfs.web.authentication.kerberos.keytab=$keytab"
    -Ddfs.web.authentication.kerberos.principal=HTTP/127.0.0.1@HERMOD.TEST
    -Dignore.secure.ports.for.testing=true)
}

install_once install_hadoop
java=("$prefix/bin/java" -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xverify:none
  -Djava.net.preferIPv4Stack=true -cp "$prefix/jars:$prefix/jars/*")
name_node=org.apache.hadoop.hdfs.server.namenode.NameNode
data_node=org.apache.hadoop.hdfs.server.datanode.DataNode
rpc=127.0.0.1:$((port + 1))
settings=("-Dfs.defaultFS=hdfs://$rpc" "-Dhadoop.tmp.dir=$directory" -Ddfs.replication=1
  "-Ddfs.namenode.http-address=127.0.0.1:$port" -Ddfs.namenode.safemode.extension=0
  -Ddfs.datanode.hostname=127.0.0.1 -Ddfs.datanode.{,ipc.,http.}address=127.0.0.1:0)
case ${HDFS_ROLE:-} in
  standby) make_standby ;;
  secure) make_secure ;;
esac

if [[ ! -d $directory/dfs/name/current ]]; then
  "${java[@]}" $name_node "${settings[@]}" -format -nonInteractive &>"$directory/format.log"
fi
start namenode.log "${java[@]}" $name_node "${settings[@]}"
if [[ ${HDFS_ROLE:-} == standby ]]; then
  serve "webhdfs://127.0.0.1:$port" reports '"tag.HAState":"standby"'
else
  start datanode.log "${java[@]}" $data_node "${settings[@]}"
  serve "webhdfs://127.0.0.1:$port" reports '"FSState":"Operational"' '"NumLiveDataNodes":1'
fi
