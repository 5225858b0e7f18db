"""A release installs, and C and C++ programs use it in each usual way with the sources gone."""

import os
import shutil
import sys
from pathlib import Path
from typing import Union

import pytest
from programs import ROOT, run

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="a release is made from git")

# Unoptimised, because the builds are most of this test's time.
QUICK = ("--buildtype=plain", "-Dtests=disabled")

# Both C and C++.
PROGRAM = """
#include <jitfft.h>
#include <stdio.h>

int main(void)
{
    static jitfft_desc desc;
    static jitfft_args args;
    float data[4] = {1, 0, 2, 0};
    jitfft_device *device;
    jitfft_plan *plan;
    args.in = data;
    if (jitfft_shape_parse("c2c:f32:2:inplace", &desc) || jitfft_device_open("host", &device) ||
        jitfft_plan_create(device, &desc, &plan) || jitfft_execute(plan, &args)) {
        puts(jitfft_last_error());
        return 1;
    }
    printf("%g %g\\n", data[0], data[2]);
    return 0;
}
"""

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(user C CXX)
find_package(jitfft REQUIRED)
foreach(language c cpp)
  add_executable(from_${language} main.${language})
  target_link_libraries(from_${language} jitfft::jitfft)
endforeach()
"""

MESON_PROJECT = """
project('user', 'c', 'cpp')
foreach language : ['c', 'cpp']
  executable('from_' + language, 'main.' + language, dependencies: dependency('jitfft'))
endforeach
"""


def install(source: Path, prefix: Path) -> None:
    """Builds and installs the sources, and then removes them."""
    run("meson", "setup", "build", f"--prefix={prefix}", "--libdir=lib", *QUICK, cwd=source)
    run("meson", "install", "-C", "build", cwd=source)
    shutil.rmtree(source)


def clone(folder: Path) -> Path:
    run("git", "clone", "--quiet", ROOT.as_uri(), folder / "clone")
    return folder / "clone"


def unpack(archive: Path, folder: Path) -> Path:
    folder.mkdir(parents=True)
    run("tar", "xf", archive, "--strip-components=1", "-C", folder)
    return folder


@pytest.fixture(scope="module", name="archive")
def make_archive(tmp_path_factory: pytest.TempPathFactory) -> Path:
    source = clone(tmp_path_factory.mktemp("dist"))
    run("meson", "setup", "build", *QUICK, cwd=source)
    run("meson", "dist", "-C", "build", "--no-tests", cwd=source)
    archive = next((source / "build/meson-dist").glob("*.tar.xz")).rename(
        source.parent / "dist.txz"
    )
    shutil.rmtree(source)
    return archive


@pytest.fixture(scope="module", name="prefix")
def install_archive(archive: Path) -> Path:
    install(unpack(archive, archive.parent / "source"), archive.parent / "prefix")
    return archive.parent / "prefix"


@pytest.fixture(autouse=True)
def write_programs(tmp_path: Path) -> None:
    for name in ("main.c", "main.cpp"):
        (tmp_path / name).write_text(PROGRAM)


def assert_transforms(program: str) -> None:
    """Each program gets an empty cache, so it must find the compiler too."""
    environment = {**os.environ, "JITFFT_CACHE_DIR": os.path.abspath(program + ".cache")}
    assert run(os.path.abspath(program), env=environment).stdout == "3 -1\n"


@pytest.mark.parametrize("compiler", ["cc -std=c99 main.c", "c++ -std=c++11 main.cpp"])
@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(prefix: Path, compiler: str, static: bool) -> None:
    query = ["pkg-config", "--cflags", "--libs", "jitfft", *(["--static"] if static else [])]
    flags = run(*query, env={**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).stdout
    if static:
        flags = flags.replace("-ljitfft", "-l:libjitfft.a")
    else:
        flags += f" -Wl,-rpath,{prefix}/lib"
    run(*compiler.split(), "-Wall", "-Wextra", "-Wpedantic", "-Werror", *flags.split())
    assert_transforms("a.out")


def test_cmake(prefix: Path) -> None:
    Path("CMakeLists.txt").write_text(CMAKE_PROJECT)
    run("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    assert_transforms("build/from_c")
    assert_transforms("build/from_cpp")


def test_meson_subproject(archive: Path) -> None:
    unpack(archive, Path("subprojects/jitfft"))
    Path("meson.build").write_text(MESON_PROJECT)
    run("meson", "setup", "build", "--buildtype=plain", "--force-fallback-for=jitfft")
    run("meson", "compile", "-C", "build")
    assert_transforms("build/from_c")
    assert_transforms("build/from_cpp")


@pytest.mark.parametrize("compiler", ["cc -std=c99", "c++ -std=c++11 -xc++"])
def test_a_mufft_program(prefix: Path, compiler: str) -> None:
    shutil.copytree(ROOT / "examples/mufft", "mufft")
    source = Path("mufft/real_round_trip.c")
    if "c++" in compiler:
        source.write_text(source.read_text().replace("(void **)&", "&"))
    environment = {**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    flags = run("pkg-config", "--cflags", "--libs", "jitfft-mufft", env=environment).stdout.split()
    run(*compiler.split(), source, "-Wall", "-Wextra", "-Wpedantic", "-Werror", *flags, "-lm")
    run("./a.out")


def assert_serves_cufft(*launcher: Union[str, Path]) -> None:
    program = "import ctypes as c; print(c.CDLL('libcufft.so.12').cufftXtSetGPUs(0, 0, 0))"
    not_supported = 16
    outcome = run(*launcher, sys.executable, "-c", program)
    assert (outcome.stdout, outcome.stderr) == (f"{not_supported}\n", "")


def test_libcufft_is_in_a_folder_of_its_own(prefix: Path) -> None:
    assert list((prefix / "lib").glob("lib[cm]u*")) == []
    assert_serves_cufft(prefix / "bin/jitfft", "exec")
    assert_serves_cufft("env", f"LD_PRELOAD={prefix}/lib/jitfft/libcufft.so.12")


def test_only_public_names_are_exported(prefix: Path) -> None:
    for option, library in (("--dynamic", "libjitfft.so"), ("--extern-only", "libjitfft.a")):
        lines = run("nm", "--defined-only", option, prefix / "lib" / library).stdout.splitlines()
        names = [line.split()[2] for line in lines if len(line.split()) == 3]
        assert "jitfft_execute" in names
        assert [name for name in names if not name.startswith("jitfft_")] == []


def test_an_install_from_a_clone_may_be_moved(tmp_path: Path) -> None:
    install(clone(tmp_path), tmp_path / "prefix")
    moved = (tmp_path / "prefix").rename(tmp_path / "moved here")
    outcome = run(moved / "bin/jitfft", "run", "-i", "-", "--cache-dir", "own", input="1\n2\n")
    assert outcome.stdout == "3,0\n-1,0\n"
    assert_serves_cufft(moved / "bin/jitfft", "exec")
    assert (moved / "share/man/man1/jitfft.1").is_file()
