# shellcheck shell=bash
# What bench/run and tools/fault-run share.
# shellcheck source=tools/common.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../../tools/common.sh"

# launch PACKAGE ARG...: runs a Python package of bench/ or tools/ on $PGSANDBOX, or else on a fresh build.
launch() {
  need_packages postgresql python3-psycopg
  if [[ -z ${PGSANDBOX:-} ]]; then
    need_build_packages
    build build all
    export PGSANDBOX=$root/build/pgsandbox
  fi
  PYTHONPATH=$root/bench:$root/tools exec /usr/bin/python3 -B -P -m "$@"
}
