# shellcheck shell=bash
# Shared by the other scripts. All that it prints goes to stderr, to keep stdout for the program.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

test_python=$root/build/test-python/bin/python

say() { echo "clino: $*" >&2; }

project_version() { sed -n 's/^project(clino VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt"; }

# What the packages carry: machine code from Turing to Blackwell, and PTX for later GPUs.
gpu_architectures="75-real;80-real;90-real;100-real;120"

build_packages=(g++ cmake ninja-build pkg-config libgdal-dev libtiff-dev libhwy-dev libcli11-dev
  nlohmann-json3-dev libdeflate-dev libzstd-dev libfmt-dev libicu-dev libopencv-imgproc-dev)
python_packages=(python3-dev python3-venv)
test_packages=(libgtest-dev libgmock-dev libbenchmark-dev gdal-bin fish groff-base zsh "${python_packages[@]}")

in_conda_environment() { [[ -n ${CONDA_PREFIX:-} && -e $CONDA_PREFIX/include/gdal.h ]]; }

# install_missing PACKAGE...
install_missing() {
  if in_conda_environment || ! command -v apt-get >/dev/null; then return 0; fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { say "that needs root; without it, use environment.yml"; exit 1; }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# install_python_tools NAME REQUIREMENTS: puts them in build/NAME, a virtual environment.
install_python_tools() {
  local environment=$root/build/$1
  cmp -s "$2" "$environment/requirements.txt" && return 0
  install_missing python3-venv
  say "installing with pip, in build/$1: $(grep -v '^#' "$2" | xargs)"
  python3 -m venv "$environment" >&2
  "$environment/bin/pip" install --quiet --disable-pip-version-check -r "$2" >&2
  cp "$2" "$environment/requirements.txt"
}

# DEBIAN_MIRROR, or else the archive that apt uses.
debian_mirror() {
  local mirror
  # shellcheck disable=SC2016
  mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  [[ -n $mirror ]] || { say "set DEBIAN_MIRROR to a Debian archive, or run apt-get update"; exit 1; }
  echo "${mirror%/}"
}

# conda_environment FOLDER [PACKAGE... | -f FILE]: from conda-forge, unless it is there already.
conda_environment() {
  [[ -d $1/conda-meta ]] && return 0
  command -v micromamba >/dev/null || { say "this needs micromamba on the PATH"; exit 1; }
  say "installing with micromamba, in $1: ${*:2}"
  micromamba create --yes --quiet --channel conda-forge --prefix "$1" "${@:2}" >&2
}

# configure PRESET [CMAKE OPTION...]
configure() {
  local options=("${@:2}")
  if [[ -n ${CI:-} ]]; then options+=(-DCMAKE_COMPILE_WARNING_AS_ERROR=ON); fi
  if in_conda_environment; then options+=("-DCMAKE_PREFIX_PATH=$CONDA_PREFIX"); fi
  if [[ $1 == dev ]]; then
    install_python_tools test-python "$root/tests/python/requirements.txt"
    options+=(-DCLINO_PYTHON=ON "-DPython_EXECUTABLE=$test_python")
  fi
  (cd "$root" && cmake --preset "$1" --log-level=NOTICE "${options[@]}" >/dev/null)
}

# python_tests PROGRAMS PYTHON [PYTEST OPTION...]: with the module that was built beside PROGRAMS.
python_tests() {
  PATH=$1:$PATH PYTHONPATH=$1/../python "$2" -m pytest --quiet -rs "$root/tests/python" "${@:3}"
}

# build PRESET [TARGET]
build() {
  (cd "$root" && cmake --build --preset "$1" --target "${2:-all}" -- -j "$(nproc)" >&2)
}
