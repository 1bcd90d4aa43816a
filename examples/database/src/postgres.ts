// What runs in the official image. A data folder or a dump gets its name only when it is whole.
export const INITIALIZE = `
[ -d "$PGDATA" ] && exit
rm -rf /data/new
initdb /data/new -U postgres --data-checksums --auth-host=scram-sha-256 --pwfile=<(echo "$PGPASSWORD")
echo "host all,replication all all scram-sha-256" >> /data/new/pg_hba.conf
mv /data/new "$PGDATA"`;

export const SERVE = `
if [ ! -d "$PGDATA" ]; then
  rm -rf /data/new
  pg_basebackup -d "$PRIMARY" -D /data/new --checkpoint=fast
  touch /data/new/standby.signal
  mv /data/new "$PGDATA"
fi
chmod 700 "$PGDATA"
exec postgres -c primary_conninfo="$PRIMARY" -c wal_keep_size=512MB`;
export const WITH_TLS = " -c ssl=on -c ssl_cert_file=/tls/tls.crt -c ssl_key_file=/tls/tls.key";

export const dump = (keep: number) => `
pg_dumpall -d "$PRIMARY" | gzip > /data/new
mv /data/new "/data/$(date -u +%FT%H%M%S).sql.gz"
ls /data/*.sql.gz | head -n -${keep} | xargs -r rm`;

const sql = (query: string) => ["psql", "-XAtc", query];
/** Prints a server's role, how much of the log it has, and how many replicas stream from it. */
export const INSPECT = sql(`SELECT CASE WHEN pg_is_in_recovery() THEN 'replica' ELSE 'primary' END,
  greatest(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn()) - '0/0',
  count(*) FROM pg_stat_replication WHERE state = 'streaming' AND application_name = 'walreceiver'`);
export const PROMOTE = sql("SELECT pg_promote()");
/** A primary that stops cleanly first sends its replicas all of its log. It comes back as a replica. */
export const STEP_DOWN = ["bash", "-ec", 'touch "$PGDATA/standby.signal"; pg_ctl stop --mode=fast --no-wait'];
