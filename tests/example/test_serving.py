import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import urlopen

import pytest
from django.conf import settings

MANAGE = [sys.executable, settings.BASE_DIR / "manage.py"]
PUBLISH = "post = Post.objects.get(pk=21); post.pk = 99; post.title = 'Copy'; post.save()"


def wait_for(url, text):
    for _ in range(600):
        with suppress(OSError), urlopen(url) as response:
            if text in response.read().decode():
                return
        time.sleep(0.2)
    pytest.fail(f"{url} never showed {text!r}.")


def test_the_demo_serves_its_files_follows_edits_and_takes_its_worker_with_it(tmp_path):
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "config.settings",
        "DATABASE_URL": f"sqlite:///{tmp_path}/demo.sqlite3",
    }

    def manage(*arguments):
        subprocess.run([*MANAGE, *arguments, "-v0"], env=environment, check=True)

    manage("migrate")
    manage("prepare_demo")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [*MANAGE, "serve_demo", address]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as server:
        try:
            wait_for(f"http://{address}/static/blog/blog.css", "--paper")
            wait_for(f"http://{address}/posts/1/", "Related articles")
            manage("shell", "-c", PUBLISH)
            wait_for(f"http://{address}/posts/99/", "Choosing a first telescope")
        finally:
            server.terminate()
        server.communicate(timeout=60)  # The pipe stays open while any child lives.
