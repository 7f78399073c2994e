# Sourced. `postgres_start [OPTIONS]` starts a scratch PostgreSQL that ends with the shell, and sets $postgres_url.

postgres_programs() {
    find /usr/lib/postgresql -name initdb -printf '%h\n' 2>/dev/null | sort -V | tail -n 1 || true
}

# PostgreSQL refuses to run as root.
postgres_run() {
    local command=("$(postgres_programs)/$1" --pgdata "$cluster/data" "${@:2}")
    [ "$(id -u)" != 0 ] || command=(runuser -u postgres -- "${command[@]}")
    (cd "$cluster" && "${command[@]}" >/dev/null)
}

postgres_stop() {
    postgres_run pg_ctl stop --mode immediate || true
    rm -rf "$cluster"
}

postgres_start() {
    cluster=$(mktemp -d /tmp/trigate-postgres.XXXXXX)
    trap postgres_stop EXIT
    [ "$(id -u)" != 0 ] || chown postgres "$cluster"
    local port
    port=$(.venv/bin/python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    postgres_run initdb --username postgres --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync
    postgres_run pg_ctl start --wait --log "$cluster/log" \
        --options "-h 127.0.0.1 -p $port -k $cluster -c max_connections=300 ${1:-}" ||
        { cat "$cluster/log" >&2; return 1; }
    postgres_url="postgresql://postgres@127.0.0.1:$port/postgres"
}
