"""Disks and servers of our own, which can be filled and stopped without harm to anyone."""

import errno
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from tests.faults.jobs import wait_for
from tests.sandbox.site import Site, new_site


class Unavailable(Exception):
    """This machine lacks a program or a privilege."""


def program(name):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    if path := shutil.which(name, path=os.pathsep.join(folders)):
        return path
    raise Unavailable(f"{name} is not installed")


def free_port():
    with closing(socket.create_server(("127.0.0.1", 0))) as listener:
        return listener.getsockname()[1]


def run(name, *arguments, **options):
    done = subprocess.run([program(name), *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        mount = [program("mount"), "-t", "tmpfs", "-o", "size=300m", "tmpfs", folder]
        if subprocess.run(mount, capture_output=True).returncode:
            raise Unavailable("mounting a tmpfs needs root")
        try:
            yield folder
        finally:
            run("umount", "--lazy", folder)


@contextmanager
def filled(folder):
    ballast = Path(folder, "ballast")
    with ballast.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(1 << 20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
    try:
        yield
    finally:
        ballast.unlink()


@dataclass
class Server:
    """Holds no handle, so that the sandbox can be told of it and control it too."""

    scheme: str
    folder: str
    port: int

    def create(self):
        if self.scheme == "postgres":
            self._postgres("initdb", "--auth=trust", "--username=root", "--no-sync", "-E", "UTF8")
        else:
            options = ("--auth-root-authentication-method=normal", "--skip-test-db")
            run("mariadb-install-db", *self._mariadb_options(), *options)

    def start(self):
        if self.scheme == "postgres":
            options = f"-p {self.port} -h 127.0.0.1 -k ''"
            self._postgres("pg_ctl", "start", "--wait", "-o", options, "-l", os.devnull)
            return
        address = (f"--port={self.port}", "--bind-address=127.0.0.1")
        files = (f"--socket={self.folder}/socket", f"--pid-file={self.folder}/pid")
        daemon = [program("setsid"), "--fork", program("mariadbd"), *self._mariadb_options()]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run([*daemon, *address, *files], check=True, **quiet)
        wait_for(Path(self.folder, "pid").exists, "MariaDB to start")

    def stop(self):
        if self.scheme == "postgres":
            if Path(self.folder, "data", "postmaster.pid").exists():
                self._postgres("pg_ctl", "stop", "--wait", "--mode=immediate")
        elif (pid := Path(self.folder, "pid")).exists():
            os.kill(int(pid.read_text()), signal.SIGTERM)
            wait_for(lambda: not pid.exists(), "MariaDB to stop")

    def _postgres(self, name, *arguments):
        run(name, *arguments, "-D", f"{self.folder}/data", user="postgres", cwd=self.folder)

    def _mariadb_options(self):
        data = f"--datadir={self.folder}/data"
        return "--no-defaults", data, "--user=root", "--innodb-log-file-size=16M"


@contextmanager
def private_site(url):
    """A site on a small disk and, unless `url` is SQLite's, on a new server of that kind.

    Gives the site, the disk's folder, and the arguments of its `Server` or None.
    """
    with small_disk() as folder:
        if not url or url.startswith("sqlite"):
            site = Site(f"sqlite:///{folder}/site.sqlite3")
            site.manage("migrate")
            yield site, folder, None
            return
        scheme = "postgres" if url.startswith("postgres") else "mysql"
        server = Server(scheme, folder, free_port())
        server.create()
        try:
            server.start()
            with new_site(f"{scheme}://root@127.0.0.1:{server.port}/{scheme}") as site:
                yield site, folder, asdict(server)
        finally:
            server.stop()


@contextmanager
def redis():
    port = free_port()
    options = ["--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with subprocess.Popen([program("redis-server"), *options], stdout=subprocess.PIPE) as server:
        try:
            assert any(b"Ready to accept" in line for line in server.stdout)
            yield f"redis://127.0.0.1:{port}"
        finally:
            server.kill()
