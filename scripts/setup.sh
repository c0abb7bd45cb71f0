#!/usr/bin/env bash
# Installs what is missing, on Debian or Ubuntu, of the groups of packages that are named.
# The CUDA toolkit is optional, and comes from NVIDIA.
set -euo pipefail

declare -A groups=(
    [all]='gcc g++ make libc6-dev libisal-dev libzstd-dev libarchive-dev libdragonbox-dev
        libdeflate-dev libfast-float-dev libpng-dev libjansson-dev zlib1g-dev'
    [mpi]='libopenmpi-dev openmpi-bin'
    [test]='libcmocka-dev libcombblas-dev bats python3-scipy xz-utils bzip2 zstd zip zsh mandoc
        procps'
    [deb]='dpkg-dev'
    [dist]='git'
    [lint]='git clang-format clang-tidy libomp-dev shellcheck python3-venv'
    [fuzz]='clang libclang-rt-dev libomp-dev python3-scipy'
    [coverage]='gcovr'
)
groups[test]+=" ${groups[mpi]}"
groups[lint]+=" ${groups[test]}"
groups[coverage]+=" ${groups[test]}"

missing=()
for group in all "$@"; do
    for package in ${groups[$group]:-}; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
done
((${#missing[@]})) || exit 0

may_install() {
    command -v apt-get >/dev/null || return
    ((EUID == 0)) || sudo -n true 2>/dev/null ||
        { command -v sudo >/dev/null && [[ " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]]; }
}

# The libraries may have come some other way, so the build goes on.
if ! may_install; then
    echo "Installing needs apt-get and root, so these Debian packages are still missing:"
    echo "${missing[*]}" | fold -sw 78 | sed 's/^/  /'
    echo "man/building.md shows how to build from conda-forge without root."
    exit 0
fi

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
echo "Installing ${missing[*]}" | fold -sw 80
"${as_root[@]}" apt-get update -qq
# Ubuntu 22.04 has no Dragonbox, which only makes printing faster.
apt-cache show libdragonbox-dev &>/dev/null || missing=("${missing[@]/libdragonbox-dev/make}")
install=("${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}")
[[ ${V:-} != 1 ]] || exec "${install[@]}"
# Even with -qq, dpkg prints several lines for each package.
log=$("${install[@]}" </dev/null 2>&1) || {
    status=$?
    echo "$log" >&2
    exit "$status"
}
