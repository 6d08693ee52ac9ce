# Sourced from the repository root, after toolchain.sh. Installs the programs that the tests run against.

apt_install() {
    local missing=()
    for package in "$@"; do
        dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
    done
    [ ${#missing[@]} -eq 0 ] && return
    command -v apt-get >/dev/null || { echo "The tests need: ${missing[*]}" >&2; return; }
    local as_root=()
    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
}

command -v chromium >/dev/null || apt_install chromium
# The stand-in phone shows pages in these, and the detector reads what it shows.
apt_install fonts-noto-cjk fonts-noto-core fonts-roboto-unhinted

[ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
hash -r
pip install --quiet --disable-pip-version-check --requirement tests/requirements.txt

apt_install adb
if [ ! -d "$APPIUM_HOME/node_modules/appium-uiautomator2-driver" ]; then
    npm install --prefix "$APPIUM_HOME" --silent --no-audit --no-fund --ignore-scripts --save-exact \
        appium@3.9.0 appium-uiautomator2-driver@8.7.0
fi
