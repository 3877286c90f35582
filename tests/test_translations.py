"""Everything that a visitor can see is translated. The admin is not."""

import gettext
import os
import shutil
import subprocess
import sys
from pathlib import Path

import django
import polib
import pytest
from django.utils import translation

import django_jaccard_rec
from tests.factories import UserFactory

PACKAGE = Path(django_jaccard_rec.__file__).parent
FOR_VISITORS = [
    *("explanations", "features", "reading", "rendering", "text", "views"),
    *("templates/jaccard_rec", "contrib/drf.py", "forms.py"),
]
LANGUAGES = sorted(path.name for path in (PACKAGE / "locale").iterdir())


def extract(folder):
    """Gives the path of an untranslated catalogue of what visitors see."""
    for name in FOR_VISITORS:
        (shutil.copytree if (PACKAGE / name).is_dir() else shutil.copy)(
            PACKAGE / name, folder / Path(name).name
        )
    (folder / "locale").mkdir()
    command = [sys.executable, "-I", "-m", "django", "makemessages", "--locale=en", "-v0"]
    subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"]}, check=True)
    return folder / "locale/en/LC_MESSAGES/django.po"


def texts(entries):
    return {(e.msgctxt, e.msgid, e.msgid_plural): e.msgstr_plural or e.msgstr for e in entries}


@pytest.fixture(scope="module")
def wanted(tmp_path_factory):
    found = texts(polib.pofile(extract(tmp_path_factory.mktemp("messages"))))
    assert {"Not interested", "Because you read %(items)s."} <= {key[1] for key in found}
    return found.keys()


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_is_complete_and_compiled(language, wanted, tmp_path):
    source = PACKAGE / "locale" / language / "LC_MESSAGES/django.po"
    translated = texts(polib.pofile(source).translated_entries())
    assert wanted - translated.keys() == set()
    subprocess.run(["msgfmt", "--check-format", "-o", tmp_path / "django.mo", source], check=True)
    assert texts(polib.mofile(source.with_suffix(".mo"))) == translated, "Run compilemessages."


@pytest.mark.parametrize("language", LANGUAGES)
def test_djangos_own_translations_stay_as_they_are(language):
    # An app's catalogue replaces Django's for the whole site.
    ours, theirs = PACKAGE / "locale", Path(django.__file__).parent / "conf/locale"
    own = gettext.translation("django", theirs, [language])
    for entry in polib.pofile(ours / language / "LC_MESSAGES/django.po"):
        if not entry.msgctxt:
            assert own.gettext(entry.msgid) in (entry.msgid, entry.msgstr)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de-at", ["Ähnliche Inhalte", "Gemeinsame Schlagwörter: a, b", "Kein Interesse"]),
        ("pt-br", ["Relacionados", "Etiqueta em comum: a.", "Não tenho interesse"]),
        ("zh-hans", ["相关内容", "共同标签：a", "不感兴趣"]),
    ],
)
def test_a_page_is_in_the_readers_language(render, posts, language, expected):
    source = "{% related_items post reasons=True %}{% dismiss_button post %}"
    with translation.override(language):
        html = render(source, UserFactory(), post=posts[0])
    assert [text for text in expected if text not in html] == []
