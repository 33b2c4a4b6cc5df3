"""Private PostgreSQL and MariaDB servers, each in a temporary folder and on a Unix socket of its own."""

import getpass
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest


def program(name):
    """The path of a server's program. Its absence skips the test, except in CI."""
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


@contextmanager
def _served(folder, commands, connect, refusal, user=None):
    """Run the command that makes the data folder, then the server; and give a connection to it."""
    make, serve = commands
    with (folder / "log").open("w") as log:
        options = {"stdout": log, "stderr": log, "cwd": folder, "user": user}
        assert subprocess.run(make, check=False, **options).returncode == 0, (folder / "log").read_text()
        server = subprocess.Popen(serve, **options)
    try:
        connection, end = None, time.monotonic() + 120
        while connection is None:
            try:
                connection = connect()
            except refusal:
                assert server.poll() is None, (folder / "log").read_text()
                assert time.monotonic() < end, "the server did not start"
                time.sleep(0.1)
        with connection:
            yield connection
    finally:
        server.terminate()
        server.wait()


@contextmanager
def postgresql():
    initdb, postgres = program("initdb"), program("postgres")
    import psycopg

    with tempfile.TemporaryDirectory() as name:  # pytest's folders can be too long for a socket's path
        user = "postgres" if os.getuid() == 0 else None  # PostgreSQL does not run as root
        if user:
            shutil.chown(name, user)
        make = [initdb, "-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        serve = [postgres, "-D", "data", "-k", name, "-F", "-c", "listen_addresses="]

        def connect():
            return psycopg.connect(host=name, user="test", dbname="postgres", autocommit=True)

        with _served(Path(name), (make, serve), connect, psycopg.OperationalError, user) as connection:
            yield connection


@contextmanager
def mariadb():
    install, server = program("mariadb-install-db"), program("mariadbd")
    import pymysql

    with tempfile.TemporaryDirectory() as name:
        socket = f"{name}/socket"
        shared = ["--no-defaults", f"--datadir={name}/data", f"--user={getpass.getuser()}"]
        shared += ["--innodb-log-file-size=4M", "--innodb-flush-method=nosync"]
        make = [install, *shared, "--auth-root-authentication-method=normal"]
        serve = [server, *shared, f"--socket={socket}", "--skip-networking"]

        def connect():
            return pymysql.connect(unix_socket=socket, user="root", autocommit=True)

        with _served(Path(name), (make, serve), connect, pymysql.OperationalError) as connection:
            connection.query("CREATE DATABASE rules CHARACTER SET utf8mb4")
            connection.select_db("rules")
            yield connection
