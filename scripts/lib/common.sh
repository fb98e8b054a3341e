# shellcheck shell=bash
# Sourced by the scripts: moves to the repository's root and defines the helpers below.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

source scripts/lib/packages.sh

# quietly COMMAND...: shows the command's output only if it fails, but for the parts that it leaves out.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    printf '%s\n' "$output" >&2
    return 1
  }
  sed -n 's/^-- \(.* is left out: \)/\1/p' <<<"$output" >&2
}

# Prints the comment at the top of the calling script if its first argument asks for help.
if [[ ${1:-} == -h || ${1:-} == --help ]]; then
  sed -n '2,/^[^#]/s/^# \?//p' "$(cd "$OLDPWD" && realpath "$0")" | grep -v '^shellcheck'
  exit 0
fi
