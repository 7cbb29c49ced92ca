"""A real PostgreSQL server of the tests' own, on a socket in a temporary folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg


def find_programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")) or [shutil.which("pg_ctl")]
    return Path(found[-1]).parent if found[-1] else None


class Postgres:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="paraph-pg-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._numbers = itertools.count()
        if self._user:
            shutil.chown(self.folder, self._user)

    def __enter__(self):
        self._run("initdb", "--username=paraph", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self._run("pg_ctl", "stop", "--mode=immediate", check=False)
        shutil.rmtree(self.folder)

    def start(self, more_options=""):
        options = f"-c listen_addresses= -k {self.folder} {more_options}"
        self._run("pg_ctl", "start", "--wait", "-o", options, "--log", self.folder / "log")

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self, options=""):
        name = f"store{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://paraph@/{name}?host={self.folder}"

    def _run(self, program, *arguments, check=True):
        subprocess.run(
            [find_programs() / program, "--pgdata", self.folder / "data", *arguments],
            user=self._user,
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=check,
        )
