# shellcheck shell=bash
# Sourced by the scripts: moves to the repository's root and defines the helpers below.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# install_packages PACKAGE...: installs those of these Debian packages that are missing.
install_packages() {
  [[ -z ${HOIST_NO_INSTALL:-} ]] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. Going on; the build needs its equivalents of: $*" >&2
    return 0
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing: ${missing[*]}" >&2
  # One unreachable source fails the update, though the others may hold all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2
}

# install_for PURPOSE...: installs what scripts/packages/*.PURPOSE list.
install_for() {
  local purpose lists=() packages
  for purpose in "$@"; do lists+=(scripts/packages/*."$purpose"); done
  mapfile -t packages < <(awk '{ sub(/#.*/, "") } NF { print $1 }' "${lists[@]}" </dev/null | sort -u)
  install_packages "${packages[@]}"
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    printf '%s\n' "$output" >&2
    return 1
  }
}

# Prints the comment at the top of the calling script if its first argument asks for help.
if [[ ${1:-} == -h || ${1:-} == --help ]]; then
  sed -n '2,/^[^#]/s/^# \?//p' "$(cd "$OLDPWD" && realpath "$0")" | grep -v '^shellcheck'
  exit 0
fi
