# shellcheck shell=bash
# Running Windows programs. Sourced by scripts/test, after packages.sh.

# Starts Wine, which then runs until the script ends. It offers Vulkan only on a display, so it gets a virtual one.
start_wine() {
    [[ ! ${display_process:-} ]] || return 0
    # Without the preloader, Linux now and then puts the heap at an address that Wine needs, and a program fails to start.
    install_packages wine wine64 wine64-preloader xvfb
    export WINEPREFIX=$PWD/build/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
    mkdir -p "$WINEPREFIX"
    local number
    read -r number < <(exec Xvfb -displayfd 3 -nolisten tcp 3>&1 >/dev/null 2>&1)
    display_process=$!
    trap 'wineserver --kill || true; kill "$display_process"' EXIT
    export DISPLAY=:$number
    # Wine's services would hold the output of the test that started them open, so they start here.
    wineserver --kill 2>/dev/null || true
    wineserver --persistent >/dev/null 2>&1
    wine wineboot >/dev/null 2>&1
}
