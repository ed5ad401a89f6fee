#!/bin/bash
# Runs a command against a real Nominatim that serves an OpenStreetMap extract, then stops the server.
# For Debian 12, as root. The import is kept in DIRECTORY and in the PostgreSQL cluster "placelens" for the next run.
#
#   tests/engine/services/with_nominatim.sh EXTRACT.osm.pbf DIRECTORY pytest tests/engine/services
set -euo pipefail

extract=$(realpath "$1")
directory=$(realpath -m "$2")
shift 2
database_port=55432
server_port=58088
database=nominatim_$(sha256sum "$extract" | cut -c1-12)
export NOMINATIM_DATABASE_DSN="pgsql:dbname=$database;port=$database_port"

packages=(postgresql postgresql-15-postgis-3 postgresql-15-postgis-3-scripts osm2pgsql python3-icu python3-venv curl)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    apt-get update
    apt-get install -y --no-install-recommends "${packages[@]}"
fi
if [ ! -x "$directory/venv/bin/uvicorn" ]; then
    # Debian's own Python, because it sees python3-icu.
    /usr/bin/python3 -m venv --system-site-packages "$directory/venv"
    "$directory/venv/bin/pip" install --quiet nominatim-db nominatim-api falcon uvicorn 'psycopg[binary]'
fi
if [ ! -d /etc/postgresql/15/placelens ]; then
    pg_createcluster 15 placelens -p $database_port -o jit=off --start-conf manual
    echo "listen_addresses = '127.0.0.1'" >/etc/postgresql/15/placelens/conf.d/local.conf
fi

server=
trap '[ -z "$server" ] || kill "$server"; pg_ctlcluster 15 placelens stop' EXIT
pg_ctlcluster 15 placelens start

if [ ! -e "$directory/$database.imported" ]; then
    for role in "$(id -un)" www-data; do
        (cd / && runuser -u postgres -- psql -p $database_port -qc "DO \$\$ BEGIN
            CREATE ROLE \"$role\" LOGIN SUPERUSER; EXCEPTION WHEN duplicate_object THEN NULL; END \$\$")
    done
    dropdb -p $database_port --if-exists "$database"
    "$directory/venv/bin/nominatim" import --project-dir "$directory" --osm-file "$extract" --offline -j 1 --osm2pgsql-cache 200
    touch "$directory/$database.imported"
fi

(cd "$directory" && exec venv/bin/uvicorn --factory nominatim_api.server.falcon.server:run_wsgi \
    --host 127.0.0.1 --port $server_port --no-access-log --log-level warning) &
server=$!
export PLACELENS_TEST_NOMINATIM=http://127.0.0.1:$server_port
curl --silent --fail --noproxy '*' --retry 60 --retry-connrefused --retry-delay 1 "$PLACELENS_TEST_NOMINATIM/status"
echo
"$@"
