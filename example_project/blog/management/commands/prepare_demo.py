from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, call_command

from blog.models import Post

SAMPLE = Path(__file__).resolve().parents[3] / "sample"
LOCAL_HOSTS = {"localhost", "127.0.0.1", "[::1]", "testserver"}


class Command(BaseCommand):
    help = "Load the sample into an empty blog, and add the superuser demo with password demo."

    def handle(self, *args: Any, verbosity: int, **options: Any) -> None:
        if others := set(settings.ALLOWED_HOSTS) - LOCAL_HOSTS:
            raise CommandError(
                f"The demo's password is public, so ALLOWED_HOSTS may not hold {min(others)!r}."
            )
        if not Post.objects.exists():
            call_command("load_dataset", SAMPLE, verbosity=verbosity, stdout=self.stdout)
        if not User.objects.filter(username="demo").exists():
            User.objects.create_superuser("demo", password="demo")
