#!/usr/bin/env bash
# MinIO, with the bucket "hermod", the key "hermod" and the secret "hermod-test-secret".
# shellcheck disable=SC2317  # Functions are called by name.
# shellcheck source=tools/services/common.sh
source "$(dirname "$0")/common.sh"

install_minio() {
  conda_create minio-server=2025.01.20
}

make_bucket() {
  local status
  status=$(curl --silent --max-time 2 --noproxy '*' --output /dev/null --write-out '%{http_code}' \
    --aws-sigv4 aws:amz:us-east-1:s3 --user "$MINIO_ROOT_USER:$MINIO_ROOT_PASSWORD" \
    --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' --request PUT "$url/hermod")
  [[ $status == 200 || $status == 409 ]]
}

install_once install_minio
url=http://127.0.0.1:$port
export MINIO_ROOT_USER=hermod MINIO_ROOT_PASSWORD=hermod-test-secret
export MINIO_UPDATE=off MINIO_CALLHOME_ENABLE=off MINIO_BROWSER=off
# Small buffers, and a folder on the root disk is accepted.
export MINIO_CI_CD=1
mkdir -p "$directory/data"
start minio.log env HOME="$directory" "$prefix/bin/minio" server --quiet \
  --address "127.0.0.1:$port" --certs-dir "$directory/certs" "$directory/data"
serve "$url" make_bucket
