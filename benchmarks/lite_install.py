"""Packages and size of the lite distribution, in a new environment. Usage: lite_install.py [WHAT_PIP_INSTALLS]"""

import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

if __name__ == "__main__":
    source = sys.argv[1] if sys.argv[1:] else Path(__file__).parents[1] / "packaging" / "lite"
    with TemporaryDirectory() as folder:
        venv.create(folder, symlinks=True)
        python = Path(folder, "bin", "python")
        subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--quiet", source], check=True)
        subprocess.run([python, "-I", "-c", "from openrag_lib import clean_text; clean_text('Hi')"], check=True)
        [site] = Path(folder).glob("lib/*/site-packages")
        packages = sorted(record.name.partition("-")[0] for record in site.glob("*.dist-info"))
        size = sum(file.stat().st_size for file in site.rglob("*") if file.is_file())
        print(f"{len(packages)} packages and {size / 1e6:.0f} MB, with bytecode: {', '.join(packages)}")
