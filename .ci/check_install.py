"""Install the package as a user would, and follow the README's quick start in a new project.

Once from the wheel and once by git URL, which installs the last commit.
"""

import os
import re
import socket
import subprocess
import tempfile
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

CHECKOUT = Path(__file__).resolve().parent.parent
PACKAGE = "django_jaccard_rec"
SERVE = "python manage.py runserver"


class Project:
    """An empty folder with a virtual environment of its own."""

    def __init__(self, root: Path) -> None:
        self.venv, self.folder = root / "venv", root / "project"
        venv.create(self.venv, with_pip=True)
        self.folder.mkdir()
        self.env = {**os.environ, "PATH": f"{self.venv / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        for name in ("PYTHONPATH", "DJANGO_SETTINGS_MODULE"):
            self.env.pop(name, None)

    def run(self, script: str, *arguments: str | Path) -> None:
        command = ["bash", "-euc", script, "bash", *arguments]
        subprocess.run(command, cwd=self.folder, env=self.env, check=True)

    def write(self, block: str) -> None:
        """Save a block in the file that its first line names. Settings are added to."""
        path = self.folder / block.partition("\n")[0].strip("{#} ")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a" if path.name == "settings.py" else "w", encoding="utf-8") as file:
            file.write(block)

    @contextmanager
    def serve(self) -> Iterator[str]:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            host, port = probe.getsockname()
        command = [*SERVE.split(), "--noreload", f"{host}:{port}"]
        with subprocess.Popen(command, cwd=self.folder, env=self.env) as server:
            try:
                wait_for(host, port)
                yield f"http://{host}:{port}"
            finally:
                server.terminate()


def wait_for(host: str, port: int) -> None:
    for _ in range(150):
        with socket.socket() as client:
            if client.connect_ex((host, port)) == 0:
                return
        time.sleep(0.2)
    raise SystemExit("The development server did not start.")


def fetch(url: str) -> str:
    with urlopen(url, timeout=30) as response:
        return str(response.read().decode())


def follow_quick_start(project: Project) -> None:
    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    section = readme.split("\n## Quick start\n")[1].split("\n## ")[0]
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", section, re.M | re.S):
        if language == "sh":
            project.run(block.replace(SERVE, ""))
        else:
            project.write(block)


def check_files(project: Project) -> None:
    """Every committed file of the package is installed: templates, static files, migrations."""
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", PACKAGE]
    committed = subprocess.check_output(listing, cwd=CHECKOUT, text=True).splitlines()
    (packages,) = project.venv.glob("lib/*/site-packages")
    missing = [name for name in committed if not (packages / name).is_file()]
    assert committed
    assert not missing, f"Not installed: {missing}"
    project.run("python manage.py check --fail-level WARNING")
    project.run("python manage.py makemigrations --check --dry-run")


def check_page(project: Project) -> None:
    with project.serve() as site:
        page = fetch(f"{site}/posts/1/")
        assert "Dark rye bread" in page, page
        assert 'href="/posts/2/"' in page, page
        assert "croissants" not in page, page
        assert "puncture" not in page, page
        static = CHECKOUT / PACKAGE / "static"
        assets = [path for path in static.rglob("*") if path.suffix in (".css", ".js")]
        assert assets
        for path in assets:
            assert fetch(f"{site}/static/{path.relative_to(static)}"), path


def install_wheel(project: Project) -> None:
    project.run('pip wheel --quiet --no-deps --wheel-dir ../dist "$1"', CHECKOUT)
    project.run("pip install --quiet ../dist/*.whl")


def install_git_url(project: Project) -> None:
    project.run('pip install --quiet "$1"', f"git+{CHECKOUT.as_uri()}")


if __name__ == "__main__":
    for install in (install_wheel, install_git_url):
        with tempfile.TemporaryDirectory() as scratch:
            project = Project(Path(scratch))
            install(project)
            follow_quick_start(project)
            check_files(project)
            check_page(project)
        print(f"{install.__name__}: the quick start works.", flush=True)
