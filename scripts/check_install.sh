#!/usr/bin/env bash
# Installs a wheel, and then HEAD by its git URL, and runs each away from the checkout.
# Usage: scripts/check_install.sh [PYTHON]
set -euo pipefail
checkout="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'chmod -R u+w "$scratch" && rm -rf "$scratch"' EXIT
cd "$scratch"

"${1:-python3}" -m venv env
pip() { env/bin/pip -q --disable-pip-version-check "$@"; }
# Root ignores permissions unless it gives up that right.
as_user() { if [ "$(id -u)" = 0 ]; then setpriv --bounding-set=-dac_override "$@"; else "$@"; fi; }
pip wheel --no-deps -w wheels "$checkout"

for source in wheels/holdsup-*.whl "git+file://$checkout"; do
    pip install "$source"
    package="$(env/bin/python -B -c 'import holdsup; print(holdsup.__path__[0])')"
    test -f "$package/py.typed"
    chmod -R a-w "$package"
    as_user test ! -w "$package"
    as_user env/bin/holdsup demo --report demo.html >demo.txt
    grep -q "ranks first" demo.txt demo.html
    printf 'y,a\n0,0.2\n1,0.7\n0,0.6\n1,0.9\n' >rows.csv
    as_user env/bin/holdsup sites rows.csv --truth y --pred a >/dev/null
    chmod -R u+w "$package"
    pip uninstall -y holdsup
    echo "$source works"
done
