#!/usr/bin/env bash
# spark.sh DIR ARGUMENT...: spark-submit of Spark 4.1, on two threads of this machine, with its
# scratch files in DIR. It listens on loopback, ends at SIGTERM, and exits as the job does.
# shellcheck source=tools/services/install.sh
source "$(dirname "$0")/install.sh"

# Spark's own dependencies include pandas and Arrow, which are large and which no job here needs.
install_spark() {
  prefix=$prefix/python conda_create python=3.12 py4j=0.10.9.9
  prefix=$prefix/spark conda_create --no-deps python=3.12 pyspark=4.1.2 openjdk=17
}

(($# >= 2)) || die "usage: $0 DIR SPARK_SUBMIT_ARGUMENT..."
mkdir -p "$1"
directory=$(realpath "$1")
install_once install_spark

export JAVA_HOME=$prefix/spark/lib/jvm SPARK_HOME=$prefix/spark/lib/python3.12/site-packages/pyspark
export PYSPARK_PYTHON=$prefix/python/bin/python
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 SPARK_LOCAL_DIRS=$directory
# In a process group of its own, so that a stop also reaches the Python driver.
setsid "$SPARK_HOME/bin/spark-submit" --master 'local[2]' --driver-memory 512m \
  --conf spark.ui.enabled=false --conf spark.log.level=WARN \
  --conf "spark.sql.warehouse.dir=$directory/warehouse" --driver-java-options \
  '-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djava.net.preferIPv4Stack=true' "${@:2}" &
submitter=$!
trap 'kill -- "-$submitter" 2>/dev/null || true; wait' EXIT
trap 'exit 143' TERM INT
wait "$submitter"
