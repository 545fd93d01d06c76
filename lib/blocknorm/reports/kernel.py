"""A kernel that is the same for every user: this Python, and nobody's settings."""

import os
from pathlib import Path

import zmq
from ipykernel.kernelspec import write_kernel_spec
from traitlets.config import Config

SPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
LONGEST_SOCKET_PREFIX = 100  # bytes: macOS allows 103, and Jupyter adds "-1" to "-5"
# A matplotlibrc in the working directory outranks MATPLOTLIBRC, when matplotlib loads.
LOAD_MATPLOTLIB_ELSEWHERE = """\
with __import__("contextlib").chdir({home!r}):
    __import__("matplotlib")
"""


def prepare(home: Path) -> Config:
    """Lay out an empty `home` for the kernel, and point the environment at it."""
    write_kernel_spec(home / "kernels" / SPEC["name"])
    (home / "matplotlibrc").touch()
    startup = home / "profile_default" / "startup"
    startup.mkdir(parents=True)
    # IPython's own `exit` lets the next cells run, if they are quick.
    (startup / "exit.py").write_text("from sys import exit, exit as quit")
    if Path("matplotlibrc").exists():
        code = LOAD_MATPLOTLIB_ELSEWHERE.format(home=str(home))
        (startup / "matplotlib_defaults.py").write_text(code, "utf-8")

    for variable in ("JUPYTER_PATH", "IPYTHONDIR", "MATPLOTLIBRC"):
        os.environ[variable] = str(home)
    os.environ.pop("PYTHONSTARTUP", None)
    os.environ.pop("MPLBACKEND", None)  # any other would drop pyplot's figures
    settings = {"connection_file": str(home / "kernel.json")} | private_sockets(home)
    return Config({"KernelManager": settings})


def private_sockets(home: Path) -> dict[str, str]:
    """Reach the kernel through socket files in `home`, if the system allows it.

    By default Jupyter picks free ports, and the kernel takes them a second later.
    Two kernels that start together can be given the same port, and then one dies.
    """
    prefix = str(home / "socket")
    if zmq.has("ipc") and len(os.fsencode(prefix)) <= LONGEST_SOCKET_PREFIX:
        return {"transport": "ipc", "ip": prefix}
    return {}
