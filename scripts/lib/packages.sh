# shellcheck shell=bash
# Installs Debian and Ubuntu packages; sourced by common.sh. A request has the form of a line in
# scripts/packages/: `NAME [| OTHER NAME]... [? THE PART THAT IS LEFT OUT WITHOUT IT]`.

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]; }

# apt takes a name that it does not know as a pattern, so the answer's heading is compared too.
is_offered() {
  LC_ALL=C apt-cache policy "$1" 2>/dev/null |
    awk -v heading="$1:" '/^[^ ]/ { here = $1 == heading }
      here && $1 == "Candidate:" && $2 != "(none)" { found = 1 } END { exit !found }'
}

# first_that TEST REQUEST: prints the first of the request's names that passes the test.
first_that() {
  local name names
  IFS='| ' read -ra names <<<"${2%%\?*}"
  for name in "${names[@]}"; do
    if "$1" "$name"; then
      echo "$name"
      return 0
    fi
  done
  return 1
}

is_optional() { [[ $1 == *\?* ]]; }

names_of() {
  local choices=${1%% \?*}
  echo "${choices// | / or }"
}

list_requests() {
  local request
  for request in "$@"; do
    if is_optional "$request"; then
      echo "  $(names_of "$request") (optional: for ${request#*\? })"
    else
      echo "  $(names_of "$request")"
    fi
  done
}

# Whether apt must be asked for news. An optional package that its lists lack is not worth a password.
is_update_needed() {
  local request
  for request in "$@"; do
    if ! is_optional "$request" || first_that is_offered "$request" >/dev/null; then return 0; fi
  done
  [[ -z $(apt-get indextargets 2>/dev/null) ]]
}

# install_packages REQUEST...: installs what is missing. Fails only for want of a package that is not optional.
install_packages() {
  [[ -z ${HOIST_NO_INSTALL:-} ]] || return 0
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt. Install its equivalents of these Debian packages, and" \
      "set HOIST_NO_INSTALL=1 to hide this list:" >&2
    list_requests "$@" >&2
    return 0
  fi

  local request name missing=() required=() chosen=() unknown=() as_root=()
  for request in "$@"; do
    first_that is_installed "$request" >/dev/null && continue
    missing+=("$request")
    is_optional "$request" || required+=("$request")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing. As root, use apt-get install for:" >&2
      list_requests "${missing[@]}" >&2
      return $((${#required[@]} > 0))
    fi
  fi
  # One unreachable source fails the update, though the others may hold all that is needed.
  if is_update_needed "${missing[@]}"; then "${as_root[@]}" apt-get update -qq >&2 || true; fi

  for request in "${missing[@]}"; do
    if name=$(first_that is_offered "$request"); then
      chosen+=("$name")
    elif is_optional "$request"; then
      echo "This system has no package $(names_of "$request"), so this is left out: ${request#*\? }." >&2
    else
      unknown+=("$request")
    fi
  done
  if ((${#chosen[@]})); then
    echo "Installing: ${chosen[*]}" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${chosen[@]}" >&2 || return
  fi
  ((${#unknown[@]})) || return 0
  echo "apt does not offer these packages. Install them in another way, and set HOIST_NO_INSTALL=1:" >&2
  list_requests "${unknown[@]}" >&2
  return 1
}

# install_for PURPOSE...: installs what scripts/packages/*.PURPOSE list.
install_for() {
  local purpose lists=() requests
  for purpose in "$@"; do lists+=(scripts/packages/*."$purpose"); done
  mapfile -t requests < <(awk '{ sub(/#.*/, ""); gsub(/[|?]/, " & "); $1 = $1 } NF' "${lists[@]}" </dev/null | sort -u)
  ((${#requests[@]} == 0)) || install_packages "${requests[@]}"
}
