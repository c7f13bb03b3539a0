# shellcheck shell=bash disable=SC2034,SC2154
# The folders and settings of the cross-build, for scripts/windows and tests/windows/run.

recipe=$root/packaging/windows
work=$root/build/windows
tools=$work/tools
prebuilt=$work/prebuilt
headers=$work/headers
libraries=$work/libraries
name=clino-$(project_version)-windows-x86_64

export PATH=$tools/bin:$PATH
export CMAKE_TOOLCHAIN_FILE=$recipe/toolchain.cmake CMAKE_GENERATOR=Ninja
export CFLAGS=-ffile-prefix-map=$root=. CXXFLAGS=-ffile-prefix-map=$root=.
export CMAKE_PREFIX_PATH=$libraries:$prebuilt/Library:$headers
export PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig:$prebuilt/Library/lib/pkgconfig
