"""Installs furrow, and builds users' projects outside the checkout."""

import subprocess

from harness import BIN

BUILD = BIN.parent


def shell(*line, **how):
    ended = subprocess.run([str(word) for word in line], capture_output=True, text=True, check=False, **how)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def install(place):
    """The prefix is moved afterwards, so that nothing may depend on where it was."""
    shell("cmake", "--install", BUILD, "--prefix", place / "first")
    return (place / "first").rename(place / "a prefix")


def build(project, *settings):
    shell("cmake", "-S", project, "-B", project / "build", "-G", "Ninja", *settings)
    shell("cmake", "--build", project / "build")
    return project / "build"
