#!/bin/sh
# Checks the systemd units, socket activation, readiness, the watchdog and the metrics' format.
# Run from the repository root, after `make all`.
set -eu
bin=$(realpath "${1:-build}/bin")
folder=$(mktemp -d)
daemon='' listener=''
# shellcheck disable=SC2086 # Either may be empty.
trap 'kill $daemon $listener 2>/dev/null || true; rm -rf "$folder"' EXIT
chmod 755 "$folder"

fail() {
    echo "units.sh: $*" >&2
    exit 1
}

await() {
    for _ in $(seq 300); do
        if "$@" 2>/dev/null; then return; fi
        sleep 0.1
    done
    fail "never came true: $*"
}

sed "s|/usr/bin/strided|$bin/strided|" systemd/strided.service >"$folder/strided.service"
cp systemd/strided.socket "$folder"
problems=$(systemd-analyze verify --man=no --recursive-errors=no "$folder"/strided.s* 2>&1) || fail "$problems"
[ -z "$problems" ] || fail "$problems"
systemd-analyze security --offline=true --threshold=40 "$folder/strided.service" >"$folder/rating" ||
    fail "$(tail -n 1 "$folder/rating")"
"$bin/strided" --check-config --config deploy/strided.conf >/dev/null

printf '[daemon]\nstate = %s\nmetrics = 127.0.0.1:0\n' "$folder" >"$folder/conf"
socat -u "UNIX-RECV:$folder/notify" "CREATE:$folder/notices" &
listener=$!
await test -S "$folder/notify"
systemd-socket-activate -l "$folder/socket" -l "$folder/socket.ctl" -E "NOTIFY_SOCKET=$folder/notify" \
    -E WATCHDOG_USEC=300000 -E "POCL_CACHE_DIR=$folder/pocl" "$bin/strided" --config "$folder/conf" 2>"$folder/log" &
daemon=$!
await test -S "$folder/socket.ctl"
chmod 666 "$folder"/socket*
STRIDE_URL=unix:$folder/socket "$bin/stridectl" doctor >"$folder/doctor" || fail "$(cat "$folder/doctor" "$folder/log")"
await grep -q 'READY=1.*WATCHDOG=1' "$folder/notices"

printf 'GET /metrics HTTP/1.0\r\n\r\n' | socat -t 30 - "TCP:$(sed -n 's|.*http://\(.*\)/metrics|\1|p' "$folder/log"),shut-none" |
    sed '1,/^\r$/d' >"$folder/metrics"
grep -q '^strided_launches_total{tenant=' "$folder/metrics" || fail "the metrics are: $(cat "$folder/metrics")"
if command -v promtool >/dev/null; then
    promtool check metrics <"$folder/metrics"
else
    echo 'Skipped promtool, which comes with the prometheus package.'
fi

kill "$daemon"
wait "$daemon" || fail "the daemon stopped with status $?"
await grep -q STOPPING=1 "$folder/notices"
[ -S "$folder/socket" ] || fail "the daemon removed systemd's socket"
echo "The units pass, with an exposure of $(grep -o '[0-9]\.[0-9]' "$folder/rating" | tail -n 1), and socket activation works."
