"""Driving the sandbox from outside, on a database that lasts for one `with` block."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import dj_database_url
from django.db.utils import ConnectionHandler

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Site:
    url: str
    options: dict = field(default_factory=dict)  # See recommenders.py and settings.py.
    variables: dict = field(default_factory=dict)

    def declaring(self, **options):
        return replace(self, options=self.options | options)

    def with_variables(self, **variables):
        return replace(self, variables=self.variables | variables)

    def start(self, *arguments, **popen):
        """Start `python *arguments` as this site."""
        environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "tests.sandbox.settings",
            "DATABASE_URL": self.url,
            "SANDBOX": json.dumps(self.options),
            **self.variables,
        }
        popen = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | popen
        return subprocess.Popen([sys.executable, *arguments], cwd=ROOT, env=environment, **popen)

    def python(self, *arguments):
        with self.start(*arguments) as process:
            out, errors = process.communicate()
        if process.returncode:
            raise RuntimeError(f"{arguments} ended with {process.returncode}:\n{out}{errors}")
        return out

    def manage(self, *arguments):
        return self.python("-m", "django", *arguments)

    def call(self, function, **keywords):
        """Call a function, or its dotted path, in a new process, and return its result."""
        if callable(function):
            function = f"{function.__module__}.{function.__qualname__}"
        out = self.python("-m", "tests.sandbox.call", function, json.dumps(keywords))
        return json.loads(out.splitlines()[-1])


@contextmanager
def new_site(server=None, **options):
    """A migrated, empty site. `server` is a database URL; the default is a SQLite file."""
    with _new_database(server) as url:
        site = Site(url, options)
        site.manage("migrate", "--run-syncdb")
        yield site


@contextmanager
def _new_database(server):
    if not server or server.startswith("sqlite"):
        with tempfile.TemporaryDirectory() as folder:
            yield f"sqlite:///{folder}/site.sqlite3"
        return
    name = f"test_sandbox_{uuid4().hex[:12]}"
    _on_server(server, f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
    finally:
        force = " WITH (FORCE)" if server.startswith("postgres") else ""
        _on_server(server, f"DROP DATABASE {name}{force}")


def _on_server(server, statement):
    # Through the bare driver, since pytest-django guards Django's own way in.
    wrapper = ConnectionHandler({"default": dj_database_url.parse(server)})["default"]
    with closing(wrapper.Database.connect(**_parameters(wrapper), autocommit=True)) as connection:
        connection.cursor().execute(statement)


def _parameters(wrapper):
    settings = wrapper.settings_dict
    database = "dbname" if wrapper.vendor == "postgresql" else "database"
    names = {
        "NAME": database,
        "USER": "user",
        "PASSWORD": "password",
        "HOST": "host",
        "PORT": "port",
    }
    return {name: settings[key] for key, name in names.items() if settings[key]}
