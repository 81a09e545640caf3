"""The zip to upload: Gradescope's two scripts, our packages, what they need, and the bundle."""

import io
import stat
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import labkit
import logitlab
from logitlab.files import regular_files, write_atomically
from logitlab.gradescope.bundle import Bundle

SCRIPTS = ("setup.sh", "run_autograder")


def write_archive(bundle: Bundle, folder: Path) -> Path:
    # A checkout on Windows may have given the scripts line endings that bash cannot run.
    files = {name: Path(__file__).with_name(name).read_text("utf-8").encode() for name in SCRIPTS}
    files["python-version"] = b"%d.%d\n" % sys.version_info[:2]
    files["requirements.txt"] = "".join(f"{need}\n" for need in _needs(bundle.preload)).encode()
    for package in (labkit, logitlab):
        for name, path in regular_files(Path(package.__path__[0]), ["__pycache__", ".*"]).items():
            files[f"packages/{package.__name__}/{name}"] = path.read_bytes()
    version = metadata.version("logitlab")
    about = f"Metadata-Version: 2.1\nName: logitlab\nVersion: {version}\n"
    files[f"packages/logitlab-{version}.dist-info/METADATA"] = about.encode()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in (files | bundle.files()).items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name in SCRIPTS else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_atomically(path := folder / "gradescope.zip", content.getvalue())
    return path


def _needs(imports: list[str]) -> list[str]:
    """Our own needs, and what the master imports at the versions that made the expected values."""
    ours = [need for need in metadata.requires("logitlab") or [] if "extra ==" not in need]
    modules = {name.partition(".")[0] for name in imports} - {"labkit", *sys.stdlib_module_names}
    providers = metadata.packages_distributions()
    used = {name for module in modules for name in providers.get(module, [])}
    # A suffix such as +cu128 names a build for this machine.
    return ours + sorted(f"{name}=={metadata.version(name).partition('+')[0]}" for name in used)
