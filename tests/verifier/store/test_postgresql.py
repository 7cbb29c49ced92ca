"""`verifier.database` takes what libpq takes."""

import socket
import ssl
import subprocess

import psycopg
import pytest

from paraph.errors import Fault, InputError
from paraph_verifier.store import audit, people
from paraph_verifier.store.database import Database
from tests.peers import free_ports
from tests.postgres import Postgres
from tests.stores import Home, behind_its_back, chain


def test_a_password_in_the_settings_is_refused_without_being_shown():
    for url in ("paraph:hunter2@localhost/paraph", "h/p?password=hunter2", "h/p?hunter2"):
        with pytest.raises(InputError) as refusal:
            Database(f"postgresql://{url}")
        assert "hunter2" not in str(refusal.value)


def test_an_sql_ascii_database_holds_any_script(postgres, tmp_path):
    url = postgres.new_database("TEMPLATE template0 ENCODING 'SQL_ASCII' LOCALE 'C'")
    with Home(tmp_path, url).open() as store:
        with store.writing() as transaction:
            audit.append(transaction, audit.Entry("verify", pad="玄関"))
        assert chain(store).intact


def test_a_new_database_in_a_narrow_encoding_is_refused(postgres, tmp_path):
    url = postgres.new_database("TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'")
    with pytest.raises(Fault, match="UTF8"):
        Home(tmp_path, url).open()


def test_erasure_is_complete_where_the_language_sorts_aa_after_z(postgres, tmp_path):
    url = postgres.new_database("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'da'")
    with Home(tmp_path, url).open() as store, store.writing() as transaction:
        transaction.add(people.FINGERPRINTS, people.handle(transaction, "ada") + "aa", ())
        people.erase(transaction, "ada")
        assert transaction.count(people.FINGERPRINTS) == 0


def test_a_urls_options_apply_but_cannot_give_up_durability(postgres, tmp_path):
    url = postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE SCHEMA own")
    options = "-c%20search_path%3Down%20-c%20synchronous_commit%3Doff"
    with Home(tmp_path, f"{url}&options={options}").open() as store:
        assert behind_its_back(store, "SELECT count(*) FROM own.audit") == [(0,)]
        assert behind_its_back(store, "SHOW synchronous_commit") == [("on",)]


def test_the_second_of_two_hosts_is_reached_over_tls_by_the_systems_trust(tmp_path, monkeypatch):
    port = free_ports()
    with Postgres() as server:
        data = server.folder / "data"
        request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -days 2"
        files = ["-keyout", data / "server.key", "-out", data / "server.crt"]
        subprocess.run(
            [*request.split(), *files], check=True, capture_output=True, user=data.owner()
        )
        server.crash()
        server.start(f"-c listen_addresses=127.0.0.1 -c port={port} -c ssl=on")
        with socket.socket() as refusing:
            refusing.bind(("127.0.0.1", 0))
            hosts = f"localhost:{refusing.getsockname()[1]},localhost:{port}"
            url = f"postgresql://paraph@{hosts}/postgres?sslmode=verify-full&sslrootcert=system"
            with pytest.raises(Fault):
                Home(tmp_path, url).open()
            trust = ssl.get_default_verify_paths()._replace(cafile=str(data / "server.crt"))
            monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: trust)
            with Home(tmp_path, url).open() as store:
                query = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
                assert behind_its_back(store, query) == [(True,)]
    with pytest.raises(InputError, match="verify-full"):
        Database(url.replace("verify-full", "require"))
