"""Builds a wheel that holds its libraries, fonts and their licences. `./run wheel` runs it.

auditwheel would leave GLib and X11 to the system, which a bare one lacks.
"""

import functools
import importlib.metadata
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FONTS = Path("/usr/share/fonts/truetype")

#: What every Linux has.
SYSTEM = re.compile(r"lib(c|dl|gcc_s|m|mvec|pthread|resolv|rt|stdc\+\+)\.so")

#: FFmpeg and libvips link these for things that haarvest never asks of them. With what they need in
#: turn, they would more than double the wheel, so an empty library stands in for each.
UNUSED = {
    "filters": "avfilter",
    "devices other than cameras": "asound caca dc1394 GL jack openal pulse SDL2-2.0",
    "protocols that are refused": "bluray curl-gnutls rabbitmq rist srt-gnutls ssh-gcrypt zmq",
    "encoders that are never chosen": "chromaprint rav1e SvtAv1Enc vpx xvidcore",
    "scientific pictures, and Fourier transforms": "fftw3 matio OpenEXR-3_1",
    "Codec 2 speech, which then fails to open": "codec2",
    "tables of characters, for which libxml2 has iconv": "icudata",
}


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_unused(soname: str) -> bool:
    return soname.removeprefix("lib").split(".so")[0] in " ".join(UNUSED.values()).split()


@functools.cache
def symbols_of(binary: Path, which: str) -> set[str]:
    lines = output_of("nm", "-D", f"--{which}-only", "--format=just-symbols", binary).split()
    return {line.partition("@")[0] for line in lines}


def write_empty_library(original: Path, wanted: set[str], file: Path) -> None:
    """It has those of the original's symbols: functions that give 0, and data that is 0."""
    code = ["static long nothing(void) { return 0; }"]
    by_version: dict[str, list[str]] = {}
    for number, line in enumerate(output_of("nm", "-D", "--defined-only", original).splitlines()):
        _, kind, symbol = line.split()
        name, _, version = symbol.partition("@@")
        if name not in wanted:
            continue
        if kind in "TWi":
            code.append(
                f'long f{number}(void) __asm__("{name}") __attribute__((alias("nothing")));'
            )
        else:
            code.append(f'long d{number}[32] __asm__("{name}");')
        by_version.setdefault(version, []).append(f'"{name}";')
    with tempfile.TemporaryDirectory() as folder:
        source, versions = Path(folder, "empty.c"), Path(folder, "versions")
        source.write_text("\n".join(code))
        versions.write_text(
            "".join(f"{v} {{ global: {' '.join(names)} }};" for v, names in by_version.items() if v)
        )
        script = [f"-Wl,--version-script={versions}"] if versions.read_text() else []
        output_of(
            "cc", "-shared", "-fPIC", "-s", f"-Wl,-soname,{file.name}", source, *script, "-o", file
        )


class Libraries:
    """Copies libraries into the package, under names that no other module's can have."""

    def __init__(self, package: Path) -> None:
        self.package = package
        self.folder = package / "libs"
        self.folder.mkdir()
        self.originals: list[Path] = []
        self._unused: dict[Path, Path] = {}
        self._needed: set[str] = set()
        self._defined: set[str] = set()

    def add_those_of(self, binary: Path, original: Path | None = None) -> None:
        found = dict(re.findall(r"(\S+) => (/\S+)", output_of("ldd", original or binary)))
        self._needed |= symbols_of(binary, "undefined")
        self._defined |= symbols_of(binary, "defined")
        changes = []
        for soname in output_of("patchelf", "--print-needed", binary).split():
            if soname not in found or (self.package / soname).exists():
                continue  # The loader, or one of our own.
            if SYSTEM.match(soname):
                self._defined |= symbols_of(Path(found[soname]), "defined")
            else:
                changes += ["--replace-needed", soname, self._add(soname, Path(found[soname]))]
        if changes:
            output_of("patchelf", *changes, binary)
        top = "$ORIGIN" + "/.." * len(binary.parent.relative_to(self.package).parts)
        output_of("patchelf", "--force-rpath", "--set-rpath", f"{top}/libs:{top}", binary)

    def write_unused(self) -> None:
        """Last, and only with what no real library defines, which they would otherwise hide."""
        for copy, original in self._unused.items():
            write_empty_library(original, self._needed - self._defined, copy)

    def _add(self, soname: str, original: Path) -> str:
        copy = self.folder / soname.replace(".so", "-haarvest.so", 1)
        if is_unused(soname):
            self._unused[copy] = original
        elif not copy.exists():
            shutil.copyfile(original, copy)
            self.originals.append(original.resolve())
            self.add_those_of(copy, original)
            output_of("patchelf", "--set-soname", copy.name, copy)
        return copy.name


def add_vips_modules(package: Path) -> list[Path]:
    """Those for HEIC, AVIF and JPEG XL, where libvips looks under its home."""
    home = Path(output_of("pkg-config", "--variable=libdir", "vips").strip())
    copies = []
    for name in ("heif", "jxl"):
        (module,) = home.glob(f"vips-modules-*/vips-{name}.so")
        copies.append(package / "vips" / module.relative_to(home.parent))
        copies[-1].parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(module, copies[-1])
    return copies


def add_fonts(package: Path) -> list[Path]:
    """Noto has a small font for each script but Chinese, Japanese and Korean."""
    noto = (FONTS / "noto").glob("NotoSans?*-Regular.ttf")
    fonts = [font for font in noto if font.stat().st_size < 400_000]
    fonts += [
        FONTS / "dejavu/DejaVuSans.ttf",
        FONTS / "noto/NotoSerifTibetan-Regular.ttf",
        FONTS / "wqy/wqy-microhei.ttc",
    ]
    (package / "fonts").mkdir()
    for file in [*fonts, ROOT / "packaging/fonts.conf"]:
        shutil.copy(file, package / "fonts")
    return fonts


def add_licences(folder: Path, files: list[Path]) -> None:
    """Of the Debian packages that the files, and the code that was compiled in, came from."""
    patterns = [f"*/{file.parent.name}/{file.name}" for file in files]
    owners = {re.split("[:,]", line)[0] for line in output_of("dpkg", "-S", *patterns).splitlines()}
    owners |= {"emscripten", "libcli11-dev", "libstb-dev", "nlohmann-json3-dev", "opencv-data"}
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for owner in owners:
        shutil.copyfile(f"/usr/share/doc/{owner}/copyright", folder / f"{owner}.txt")
    (nanobind,) = (f for f in importlib.metadata.files("nanobind") or () if f.match("licenses/*"))
    (folder / "nanobind.txt").write_text(nanobind.read_text())
    columns = "${Package}\t${source:Package}\t${source:Version}\n"
    (folder / "SOURCES.txt").write_text(
        "This wheel holds code or data from these Debian packages, whose terms lie beside it.\n"
        "`apt-get source SOURCE=VERSION`, or snapshot.debian.org, gives the source of each.\n\n"
        "package\tsource\tversion\n" + output_of("dpkg-query", "-W", "-f", columns, *sorted(owners))
    )


def main() -> None:
    destination = Path(sys.argv[1])
    destination.mkdir(parents=True, exist_ok=True)
    python = [sys.executable, "-m"]
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        pip = [*python, "pip", "wheel", "--no-build-isolation", "--no-deps"]
        for setting in ("cmake.define.HAARVEST_WEB=ON", "build-dir=build/wheel/build"):
            pip.append(f"--config-settings={setting}")
        subprocess.run([*pip, "-w", temporary, str(ROOT)], check=True)
        (plain,) = work.glob("*.whl")
        output_of(*python, "wheel", "unpack", plain, "-d", work)
        plain.unlink()
        (package,) = work.glob("*/haarvest")
        (metadata,) = work.glob("*/*.dist-info")

        libraries = Libraries(package)
        for binary in [*package.glob("*.so"), package / "haarvest", *add_vips_modules(package)]:
            libraries.add_those_of(binary)
        libraries.write_unused()
        add_licences(metadata / "licenses/bundled", libraries.originals + add_fonts(package))

        tag = "manylinux_" + platform.libc_ver()[1].replace(".", "_")
        description = metadata / "WHEEL"
        description.write_text(description.read_text().replace("-linux_", f"-{tag}_"))
        print(output_of(*python, "wheel", "pack", package.parent, "-d", destination), end="")


if __name__ == "__main__":
    main()
