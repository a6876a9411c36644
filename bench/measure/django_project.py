"""Generated Django projects."""

import sys
from pathlib import Path

from rig.system import new_folder, plain_environment, run

MANAGE = (sys.executable, "-m", "django")
MIGRATE = f"{' '.join(MANAGE)} migrate --skip-checks --settings=settings"
CONTRIB_APPS = ("admin", "auth", "contenttypes", "flatpages", "redirects", "sessions", "sites")

SETTINGS = """
import os
SECRET_KEY = "benchmark"
USE_TZ = True
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
INSTALLED_APPS = {apps!r}
TEST_RUNNER = "runner.GivenDatabase"
DATABASES = {{}}
if "PGDATABASE" in os.environ:
    DATABASES["default"] = {{"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}}
"""

RUNNER = """
from django.test.runner import DiscoverRunner

class GivenDatabase(DiscoverRunner):
    def setup_databases(self, **options):
        return []

    def suite_result(self, suite, result, **options):
        print(f"tests run: {result.testsRun}")
        return super().suite_result(suite, result, **options)
"""

MODEL = """
class Table{n}(models.Model):
    name = models.CharField(max_length=40, db_index=True)
    amount = models.IntegerField()
    created = models.DateTimeField(auto_now_add=True)
"""

TEST = """
    def test_{n}(self):
        for table in (models.Table{first}, models.Table{second}):
            rows = [table.objects.create(name=f"row {{i}}", amount=i) for i in range(5)]
            table.objects.filter(amount__gte=3).update(amount=F("amount") + 10)
            rows[0].delete()
            self.assertEqual(table.objects.get(name="row 4").amount, 14)
            self.assertEqual(table.objects.aggregate(total=Sum("amount"))["total"], 30)
"""

TEST_MODULE = """
from django.db.models import F, Sum
from django.test import TestCase
from shop import models

class Part(TestCase):
"""


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def contrib_project(scratch: Path) -> Path:
    """Only the migrations that Django ships."""
    folder = new_folder(scratch, "contrib")
    write(folder, {"settings.py": SETTINGS.format(apps=[f"django.contrib.{app}" for app in CONTRIB_APPS])})
    return folder


def suite_project(scratch: Path, tables: int, tests: int, parts: int) -> Path:
    """Its tests are in the modules shop.test_1 to shop.test_PARTS."""
    folder = new_folder(scratch, "suite")
    files = {
        "settings.py": SETTINGS.format(apps=["shop"]),
        "runner.py": RUNNER,
        "shop/__init__.py": "",
        "shop/models.py": "from django.db import models\n" + "".join(MODEL.format(n=n) for n in range(tables)),
    }
    for part in range(parts):
        methods = (TEST.format(n=n, first=n % tables, second=(n + 1) % tables) for n in range(part, tests, parts))
        files[f"shop/test_{part + 1}.py"] = TEST_MODULE + "".join(methods)
    write(folder, files)
    run([*MANAGE, "makemigrations", "shop", "--settings=settings", f"--pythonpath={folder}"], plain_environment())
    return folder
