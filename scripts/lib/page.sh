# shellcheck shell=bash
# The tools that check the report's page. Sourced by scripts/test, after packages.sh.

install_page_tools() {
    command -v npm >/dev/null || install_packages nodejs npm ca-certificates
    [[ tests/tools/report/node_modules/.package-lock.json -nt tests/tools/report/package-lock.json ]] ||
        npm ci --prefix tests/tools/report --ignore-scripts --no-audit --no-fund
}

prepare_browser() {
    install_page_tools || echo "Going on without the page's tools, so its test will report a skip."
    command -v chromium >/dev/null || install_packages_if_offered chromium fonts-dejavu-core
}

lint_page() {
    install_page_tools
    npm run --prefix tests/tools/report --silent lint
}
